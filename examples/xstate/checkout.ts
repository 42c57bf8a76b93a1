/** Child machines that find each other by system id, and one whose output ends its parent. */
import { assign, forwardTo, fromPromise, sendTo, setup } from 'xstate';

const toasts = setup({}).createMachine({
  id: 'toasts',
  initial: 'hidden',
  on: { SHOW: '.shown' },
  states: { hidden: {}, shown: { after: { 3000: 'hidden' } } },
});

const payment = setup({
  types: { context: {} as { paid: boolean }, output: {} as { paid: boolean } },
  actors: { charge: fromPromise(() => fetch('/payments', { method: 'POST' })) },
  actions: { complain: sendTo(({ system }) => system.get('toasts'), { type: 'SHOW' }) },
}).createMachine({
  id: 'payment',
  context: { paid: false },
  initial: 'editing',
  states: {
    editing: { on: { PAY: 'charging', LEAVE: 'over' } },
    charging: {
      invoke: {
        src: 'charge',
        onDone: { target: 'over', actions: assign({ paid: true }) },
        onError: { target: 'editing', actions: 'complain' },
      },
    },
    over: { type: 'final' },
  },
  output: ({ context }) => context,
});

export const checkout = setup({ actors: { toasts, payment } }).createMachine({
  id: 'checkout',
  invoke: { src: 'toasts', systemId: 'toasts' },
  initial: 'cart',
  states: {
    cart: { on: { CHECK_OUT: 'paying' } },
    paying: {
      invoke: {
        id: 'payment',
        src: 'payment',
        onDone: [{ guard: ({ event }) => event.output.paid, target: 'thanks' }, { target: 'cart' }],
      },
      on: { PAY: { actions: forwardTo('payment') }, LEAVE: { actions: forwardTo('payment') } },
    },
    thanks: { type: 'final' },
  },
});
