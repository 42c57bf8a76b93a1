/** A form in three steps, with a help page that returns to where the user was. */
import { assign, fromPromise, setup } from 'xstate';

export const wizard = setup({
  types: { context: {} as { agreed: boolean } },
  actors: { submit: fromPromise(() => fetch('/orders', { method: 'POST' })) },
  actions: { scrollToTop: () => window.scrollTo(0, 0) },
  guards: { hasAgreed: ({ context }) => context.agreed },
}).createMachine({
  id: 'wizard',
  context: { agreed: false },
  initial: 'form',
  states: {
    form: {
      initial: 'address',
      on: { HELP: 'help' },
      onDone: 'submitting',
      states: {
        address: { on: { NEXT: { target: 'payment', actions: 'scrollToTop' } } },
        payment: { on: { BACK: 'address', NEXT: { target: 'review', actions: 'scrollToTop' } } },
        review: {
          on: {
            BACK: 'payment',
            AGREE: { actions: assign({ agreed: ({ context }) => !context.agreed }) },
            NEXT: { guard: 'hasAgreed', target: 'complete' },
          },
        },
        complete: { type: 'final' },
        last: { type: 'history' },
      },
    },
    help: { on: { BACK: 'form.last' } },
    submitting: { invoke: { src: 'submit', onDone: 'ordered', onError: 'form.review' } },
    ordered: { type: 'final' },
  },
});
