/** Its property keeps a history in a variable, which mixes up the runs of a search. */
import { defineAlgorithm, protocol } from 'quorate';
const machine = protocol<{ messages: { type: 'X' }; context: { v: number } }>()
  .define({ actions: { pick: ({ draw }) => draw('v', 2) } })
  .upon('drawn', {
    actions: {
      set({ context, event }) {
        context.v = event.value + 1;
      },
    },
  })
  .createMachine({
    id: 'v',
    context: () => ({ v: 0 }),
    on: { ready: { actions: 'pick' }, drawn: { actions: 'set' } },
  });
const seen = new Set<number>();
export default defineAlgorithm({
  name: 'ghost',
  family: { name: 'c' },
  machine,
  defaults: { nodes: 1 },
  properties: [
    {
      name: 'one-value-ever',
      always: (w) => {
        for (const p of w.processes) if (p.context.v) seen.add(p.context.v);
        return seen.size <= 1;
      },
    },
  ],
});
