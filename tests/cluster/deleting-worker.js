/** A thread is busy under a lock while its register's folder is deleted. Prints a newcomer's status. */
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { broadcastChannel, join } from 'quorate/cluster';

const joined = () => join({ transport: broadcastChannel('jobs') });

if (isMainThread) {
  await once(new Worker(new URL(import.meta.url)), 'message');
  rmSync(`/tmp/quorate-${process.getuid()}/threads/${process.pid}`, { recursive: true });
  (await joined()).subscribe(({ state }) => {
    if (state !== 'ready' && state !== 'blocked') return;
    console.log(state);
    process.exit();
  });
} else {
  const node = await joined();
  await node.locks.request('x', () => {
    parentPort.postMessage('holds');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
  });
}
