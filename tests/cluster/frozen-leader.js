// A thread that blocks as soon as it leads, and looks at its signal the moment that it runs again.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { broadcastChannel, join } from 'quorate/cluster';

const { members, thaw } = workerData;
const node = await join({ id: 'a', members, transport: broadcastChannel('frozen') });

await new Promise((resolve) => {
  const stop = node.whileLeader(({ term, signal }) => {
    const before = signal.aborted;
    parentPort.postMessage({ term });
    Atomics.wait(thaw, 0, 0);
    parentPort.postMessage({ before, after: signal.aborted, leaderAfter: node.leader });
    resolve(stop());
  });
});
while (node.leader === undefined) await sleep(10);
parentPort.postMessage({ leader: node.leader });
await sleep(50);
await node.leave();
