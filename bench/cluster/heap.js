/** Three nodes in one process take locks of ever-changing names. Reports the heap as they go. */
import { join, memory } from 'quorate/cluster';
import { settings } from './worker.js';

const { grants, names, samples } = settings;
const members = ['a', 'b', 'c'];
const transport = memory();
const nodes = await Promise.all(members.map((id) => join({ id, members, transport })));

let granted = 0;
const heaps = [];
for (let sample = 1; sample <= samples; sample++) {
  const take = async (node) => {
    while (granted < (grants * sample) / samples) {
      // Names keep coming to the end, so that a leak per name would show as a slope.
      const name = `name ${Math.floor((granted * names) / grants)}`;
      await node.locks.request(
        name,
        { ifAvailable: node === nodes[1] },
        (lock) => lock && granted++,
      );
    }
  };
  await Promise.all(nodes.map(take));
  globalThis.gc();
  heaps.push(process.memoryUsage().heapUsed);
}
process.send(heaps);
