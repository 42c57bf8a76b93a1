import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { broadcastChannel, join, memory } from 'quorate/cluster';
import { describeTransport, until } from './conformance.js';

let channels = 0;
describeTransport('memory', memory, { watches: true });
describeTransport('BroadcastChannel', () => broadcastChannel(`test ${++channels}`));

test('a leader that is frozen until it is replaced finds its signal aborted at once', async () => {
  const members = ['a', 'b', 'c'];
  const thaw = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL('frozen-leader.js', import.meta.url), {
    workerData: { members, thaw },
  });
  const transport = broadcastChannel('frozen');
  const nodes = await Promise.all(['b', 'c'].map((id) => join({ id, members, transport })));
  // The lead goes round the ring until it reaches the thread.
  const stops = nodes.map((node) => node.whileLeader(node.resign));
  const [{ term }] = await once(worker, 'message');
  for (const stop of stops) stop();
  await until(() => nodes.every(({ status }) => status.leader !== 'a' && status.term! > term));

  Atomics.store(thaw, 0, 1);
  Atomics.notify(thaw, 0);
  const [seen] = await once(worker, 'message');
  expect(seen).toEqual({ before: false, after: true, leaderAfter: undefined });
  const [{ leader }] = await once(worker, 'message');
  expect(nodes.map((node) => node.leader)).toEqual([leader, leader]);
  // The thread ends by itself, so leaving has left no timer and no listener.
  expect(await once(worker, 'exit')).toEqual([0]);
  await Promise.all(nodes.map((node) => node.leave()));
});
