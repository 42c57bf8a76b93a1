/** Shared locks, stealing and queries across nodes. tests/browser compares them with Chromium's. */
import { LockLostError, type ClusterNode, type LockOptions } from 'quorate/cluster';
import { ricartAgrawala } from 'quorate/machines';
import { A_WHILE, Cluster, hold, pass, sleep, useVirtualTime } from './harness.js';

useVirtualTime();

const SHARED = { mode: 'shared' } as const;

async function inTurn(...requests: [ClusterNode, LockOptions?][]) {
  const holdings = [];
  for (const [node, options] of requests) {
    holdings.push(hold(node, 'x', options));
    await pass(10);
  }
  return holdings;
}
const modesOf = (holdings: ReturnType<typeof hold>[]) => holdings.map(({ lock }) => lock?.mode);

test('readers hold together, and those behind a writer wait for it', async () => {
  const { a, b, c } = (await Cluster.of('abc')).nodes;
  const all = await inTurn([b, SHARED], [b, SHARED], [c, SHARED], [a], [b, SHARED], [c, SHARED]);
  const granted = () => modesOf(all).filter(Boolean).length;
  expect(granted()).toBe(3);
  for (const { release } of all.slice(0, 3)) release();
  await pass(10);
  expect(granted()).toBe(4);
  all[3].release();
  await pass(10);
  expect(modesOf(all)).toEqual(['shared', 'shared', 'shared', 'exclusive', 'shared', 'shared']);
  expect(new Set(all.map(({ lock }) => lock!.token)).size).toBe(6);
});

test('readers that always overlap do not starve a writer', async () => {
  const { a, b, c } = (await Cluster.of('abc')).nodes;
  for (const node of [a, a, b, b]) {
    void (async () => {
      for (;;) await node.locks.request('x', SHARED, () => sleep(100));
    })();
    await pass(25);
  }
  const writer = hold(c);
  await pass(150);
  expect(writer.lock?.mode).toBe('exclusive');
});

test('several requests of one node keep their places among those of others', async () => {
  const { b, c } = (await Cluster.of('abc')).nodes;
  const all = await inTurn([b], [b], [b], [c], [b]);
  for (const [nth, { release }] of all.entries()) {
    expect(modesOf(all).findLastIndex(Boolean)).toBe(nth);
    release();
    await pass(10);
  }
});

test('a node holds one name for up to 1,000 readers at once, and the rest wait', async () => {
  const { b } = (await Cluster.of('abc')).nodes;
  const readers = Array.from({ length: 1001 }, () => hold(b, 'x', SHARED));
  await pass(500);
  expect(modesOf(readers).filter(Boolean)).toHaveLength(1000);
  readers[0].release();
  await pass(10);
  expect(readers[1000].lock?.mode).toBe('shared');
});

test('readers outlive a change of leader, and still keep the writer out', async () => {
  const { a, b, c } = (await Cluster.of('abc')).nodes;
  const [first, second, writer] = await inTurn([b, SHARED], [c, SHARED], [a]);
  a.resign();
  await pass(A_WHILE);
  first.release();
  await pass(10);
  expect([second.lock!.signal.aborted, writer.lock]).toEqual([false, undefined]);
  second.release();
  await pass(10);
  expect(writer.lock?.mode).toBe('exclusive');
});

test('a thief enters at once, ahead of the queue, and every holder is told', async () => {
  const { a, b, c } = (await Cluster.of('abc')).nodes;
  const [first, second, waiter, thief] = await inTurn(
    [a, SHARED],
    [b, SHARED],
    [b],
    [c, { steal: true }],
  );
  for (const { lock, error } of [first, second]) {
    expect([lock!.signal.aborted, thief.lock!.token > lock!.token]).toEqual([true, true]);
    expect(error).toBeInstanceOf(LockLostError);
    expect(error).toMatchObject({ name: 'AbortError' });
  }
  first.release();
  await pass(10);
  expect(waiter.lock).toBeUndefined();
  thief.release();
  await pass(10);
  expect(waiter.lock?.mode).toBe('exclusive');
});

test('every node is told who holds and who awaits each lock', async () => {
  const { a, b, c } = (await Cluster.of('abc')).nodes;
  await inTurn([b, SHARED], [c], [a, SHARED]);
  const answers = Promise.all([a, b, c].map(({ locks }) => locks.query()));
  await pass(10);
  const entry = (clientId: string, mode: string) => ({ name: 'x', mode, clientId });
  expect(await answers).toEqual(
    Array(3).fill({
      held: [{ ...entry('b', 'shared'), token: expect.any(Number), since: expect.any(Number) }],
      pending: [entry('c', 'exclusive'), entry('a', 'shared')],
    }),
  );
});

test('a long answer comes whole, and from the next leader if the first has crashed', async () => {
  const cluster = await Cluster.of('abc');
  const names = Array.from({ length: 200 }, (_, nth) => `${nth}`.padEnd(1024, '\u0001'));
  for (const name of names) hold(cluster.nodes.b, name);
  await pass(100);
  cluster.crash('a');
  const answer = cluster.nodes.c.locks.query();
  await pass(A_WHILE);
  expect((await answer).held.map(({ name }) => name).sort()).toEqual(names.sort());
});

test('a query that is waiting rejects when its node leaves', async () => {
  const node = await new Cluster([...'abc']).start('a');
  const refused = expect(node.locks.query()).rejects.toThrow('has left');
  await Promise.all([node.leave(), pass(10), refused]);
});

test('a mutex without a coordinator says what it cannot do', async () => {
  const { locks } = (await Cluster.of('ab', { algorithm: ricartAgrawala })).nodes.a;
  const attempts = [SHARED, { steal: true }].map((options) =>
    locks.request('x', options, () => {}),
  );
  for (const attempt of await Promise.allSettled([...attempts, locks.query()])) {
    expect(attempt).toMatchObject({ reason: { name: 'NotSupportedError' } });
  }
});
