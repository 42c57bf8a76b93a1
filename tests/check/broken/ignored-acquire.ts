/** A token ring in which an idle process keeps the token for a moment, and meanwhile ignores `acquire`. */
import { defineAlgorithm, protocol, successorOf } from 'quorate';
const machine = protocol()
  .define({
    guards: { isFirst: ({ context }) => context.id === context.members[0] },
    actions: { pass: ({ context, send }) => send(successorOf(context), { type: 'TOKEN' }) },
    delays: { moment: ({ context }) => context.d },
  })
  .createMachine({
    id: 'ring',
    context: ({ maxDelay }) => ({ d: maxDelay }),
    initial: 'idle',
    on: { ready: { guard: 'isFirst', target: '.carrying' } },
    states: {
      idle: { tags: 'idle', on: { acquire: 'wanting', TOKEN: 'carrying' } },
      carrying: { tags: 'idle', after: { moment: { actions: 'pass', target: 'idle' } } },
      wanting: {
        tags: 'wanting',
        on: { TOKEN: 'held', ready: { guard: 'isFirst', target: 'held' } },
      },
      held: { tags: 'held', on: { release: { actions: 'pass', target: 'idle' } } },
    },
  });
export default defineAlgorithm({ name: 'ring', family: 'mutex', machine, endless: true });
