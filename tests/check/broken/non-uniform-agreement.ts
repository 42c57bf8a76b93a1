/** P1 decides 1 and may crash, and P2 then decides 2. */
import { defineAlgorithm, protocol } from 'quorate';
const machine = protocol<{ messages: { type: 'X' }; context: { decided: number } }>()
  .define({
    guards: { first: ({ context }) => context.id === 1 },
    actions: {
      decide({ context }) {
        context.decided = context.id;
      },
    },
  })
  .createMachine({
    id: 'v',
    context: () => ({ decided: 0 }),
    on: { ready: { guard: 'first', actions: 'decide' }, suspect: { actions: 'decide' } },
  });
export default defineAlgorithm({
  name: 'vanish',
  family: { name: 'c' },
  machine,
  defaults: { nodes: 2 },
  properties: [
    {
      name: 'agreement',
      always: (w) => new Set(w.processes.map((p) => p.context.decided).filter(Boolean)).size <= 1,
    },
  ],
});
