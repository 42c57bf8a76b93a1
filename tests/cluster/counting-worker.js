/** Adds to the number in a file, under a lock. It runs as a thread or as a worker of node:cluster. */
import cluster from 'node:cluster';
import { readFile, writeFile } from 'node:fs/promises';
import { isMainThread } from 'node:worker_threads';
import { broadcastChannel, join } from 'quorate/cluster';
import { local } from 'quorate/local';

const [directory] = process.argv.slice(2);
const file = `${directory}/count`;

if (isMainThread && cluster.isPrimary) {
  for (let nth = 0; nth < 3; nth++) cluster.fork();
} else {
  const transport = isMainThread ? local('count', { directory }) : broadcastChannel(directory);
  const node = await join({ transport });
  const add = async () => writeFile(file, String(Number(await readFile(file, 'utf8')) + 1));
  for (let nth = 0; nth < 50; nth++) await node.locks.request('count', add);
  await node.leave();
  cluster.worker?.disconnect();
}
