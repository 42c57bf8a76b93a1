// Compiled by types.test.ts. Each expected error must occur, and no other.
import { createActor } from 'xstate';
import { defineAlgorithm, protocol } from '../../packages/core/index.js';

type Message = { type: 'ASK'; stamp: number } | { type: 'OK' };

const rules = protocol<{
  messages: Message;
  context: { clock: number };
  options: { fast?: true };
}>()
  .define({
    guards: { isEarly: ({ context }) => context.clock < context.id },
    delays: { patience: ({ context }) => context.members.length },
    actions: {
      ask: ({ broadcast }) => broadcast({ type: 'ASK', stamp: 1 }),
      // @ts-expect-error There is no such message.
      wrongMessage: ({ send }) => send(1, { type: 'ASKK', stamp: 1 }),
      // @ts-expect-error The payload is missing.
      noPayload: ({ send }) => send(1, { type: 'ASK' }),
      // @ts-expect-error The payload has the wrong type.
      wrongPayload: ({ broadcast }) => broadcast({ type: 'ASK', stamp: 'late' }),
      // @ts-expect-error An action for any event cannot read one.
      readsEvent: ({ event }) => event.stamp,
      // @ts-expect-error There is no such context key.
      wrongKey: ({ context }) => context.clok,
    },
  })
  .upon('ASK', {
    guards: { isLater: ({ context, event }) => event.stamp > context.clock },
    actions: { answer: ({ event, send }) => send(event.from, { type: 'OK' }) },
  });

rules.state({ on: { ASK: { guard: 'isLater', actions: ['ask', 'answer'] } } });
rules.state({ after: { patience: { guard: 'isEarly', actions: 'ask' } } });
// @ts-expect-error There is no such action.
rules.state({ on: { ASK: { actions: 'anser' } } });
// @ts-expect-error There is no such guard.
rules.state({ on: { ASK: { guard: 'isLate' } } });
// @ts-expect-error There is no such event.
rules.state({ on: { OK: {}, OKAY: {} } });
// @ts-expect-error There is no such delay.
rules.state({ after: { patient: {} } });
// @ts-expect-error `answer` reads an ASK.
rules.state({ on: { OK: { actions: 'answer' } } });
// @ts-expect-error An entry action has no event to read.
rules.state({ entry: 'answer' });
// @ts-expect-error The included rules need a context key that is missing here.
protocol<{ messages: Message; context: { other: number } }>().include(rules);

const machine = rules.createMachine({ id: 'm', context: ({ fast }) => ({ clock: fast ? 1 : 0 }) });
const actor = createActor(machine, { input: { id: 1, members: [1, 2] } });
actor.send({ type: 'ASK', stamp: 1, from: 2 });
actor.on('send', ({ to, message }) => message.type === 'ASK' && to + message.stamp);
// @ts-expect-error A delivered message names its sender.
actor.send({ type: 'OK' });

defineAlgorithm({
  name: 'm',
  family: 'mutex',
  machine,
  properties: [
    { name: 'counts', always: { atMost: 1, of: ({ context }) => context.clock > 1 } },
    // @ts-expect-error A property sees the machine's own context.
    { name: 'wrong', always: ({ processes }) => processes[0].context.clok > 1 },
  ],
});
