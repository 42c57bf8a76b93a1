/** A process enters if no NO comes within its timeout, which may be shorter than a round trip. */
import { defineAlgorithm, protocol } from 'quorate';
const machine = protocol()
  .define({
    actions: {
      ask: ({ broadcast }) => broadcast({ type: 'ASK' }),
      no: ({ event, send }) => send(event.from, { type: 'NO' }),
      free: ({ broadcast }) => broadcast({ type: 'FREE' }),
    },
    guards: { lower: ({ context, event }) => context.id < event.from },
    delays: { patience: ({ context }) => context.patience },
  })
  .createMachine({
    id: 'silence',
    context: ({ patience }) => ({ patience }),
    initial: 'idle',
    states: {
      idle: { tags: 'idle', on: { acquire: 'asking' } },
      asking: {
        tags: 'wanting',
        entry: 'ask',
        after: { patience: 'held' },
        on: { NO: 'blocked', ASK: [{ guard: 'lower', actions: 'no' }, { target: 'blocked' }] },
      },
      blocked: { tags: 'wanting', on: { FREE: 'asking' } },
      held: {
        tags: 'held',
        on: { ASK: { actions: 'no' }, release: { target: 'idle', actions: 'free' } },
      },
    },
  });
export default defineAlgorithm({
  name: 'silence',
  family: 'mutex',
  machine,
  options: { patience: { description: 'How long to wait for a NO.' } },
  defaults: { nodes: 2 },
});
