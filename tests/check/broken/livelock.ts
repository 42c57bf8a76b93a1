/** Two processes retry for ever, and only the bound cuts their runs off. */
import { defineAlgorithm, protocol } from 'quorate';
const machine = protocol<{ messages: { type: 'TRY' }; context: { round: number } }>()
  .define({
    actions: {
      retry({ context, broadcast }) {
        context.round++;
        broadcast({ type: 'TRY' });
      },
    },
  })
  .createMachine({
    id: 'l',
    context: () => ({ round: 0 }),
    initial: 'trying',
    states: {
      trying: { on: { ready: { actions: 'retry' }, TRY: { actions: 'retry' } } },
      done: { tags: 'done' },
    },
  });
export default defineAlgorithm({
  name: 'livelock',
  family: { name: 'c' },
  machine,
  defaults: { nodes: 2 },
  bounds: { round: 3 },
  properties: [{ name: 'all-finish', eventually: { atMost: 0, of: (p) => !p.tags.has('done') } }],
});
