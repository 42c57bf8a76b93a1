import { jest } from '@jest/globals';
import fc from 'fast-check';
import { LockLostError, type ClusterNode } from 'quorate/cluster';
import { A_WHILE, Cluster, hold, isRising, LEASE, pass, sleep, tapped } from './harness.js';
import { unruly, useVirtualTime } from './harness.js';

useVirtualTime();

/** Each in its own moment, so that the order is known. */
async function holdInTurn(...nodes: ClusterNode[]) {
  const holdings = [];
  for (const node of nodes) {
    holdings.push(hold(node));
    await pass(10);
  }
  return holdings;
}

test('a lock is released when its callback returns or throws', async () => {
  const { nodes } = await Cluster.of('abc');
  const outcomes = Promise.allSettled([
    nodes.b.locks.request('x', () => Promise.reject('rejected')),
    nodes.b.locks.request('x', {}, () => JSON.parse('{')),
    nodes.c.locks.request('x', { mode: 'exclusive' }, async ({ name }) => name),
  ]);
  await pass(50);
  expect(await outcomes).toMatchObject([
    { reason: 'rejected' },
    { reason: { name: 'SyntaxError' } },
    { value: 'x' },
  ]);
});

test("requests are served in the order of arrival, the coordinator's own among them", async () => {
  const { nodes } = await Cluster.of('abcd');
  const holdings = await holdInTurn(nodes.d, nodes.c, nodes.a, nodes.b);
  for (const [nth, holding] of holdings.entries()) {
    expect(holdings.filter(({ lock }) => lock)).toHaveLength(nth + 1);
    expect(holding.lock).toBeDefined();
    holding.release();
    await pass(10);
  }
});

test('callers that never pause share the lock evenly, and local ones keep their order', async () => {
  const { nodes } = await Cluster.of('abc');
  const order: string[] = [];
  for (const [id, { locks }] of Object.entries(nodes)) {
    for (let nth = 0; nth < 100; nth++) void locks.request('x', () => order.push(`${id}${nth}`));
  }
  await pass(A_WHILE);
  for (const id of 'abc') {
    const own = (entries: string[]) => entries.filter((entry) => entry.startsWith(id));
    expect(own(order)).toEqual(Array.from({ length: 100 }, (_, nth) => `${id}${nth}`));
    expect(Math.abs(own(order.slice(0, 150)).length - 50)).toBeLessThanOrEqual(2);
  }
});

test('a grant under contention costs less than four frames', async () => {
  let frames = 0;
  const through = tapped((frame) => ((frames += Number(frame.includes('"section"'))), frame));
  const { nodes } = await Cluster.of('abc', { through });
  for (const { locks } of [nodes.b, nodes.c]) {
    void (async () => {
      for (let nth = 0; nth < 50; nth++) await locks.request('x', () => {});
    })();
  }
  await pass(A_WHILE);
  expect(frames / 100).toBeLessThan(4);
});

test('names of any text are independent, and one series of tokens rises through them', async () => {
  const { nodes } = await Cluster.of('abc');
  const names = ['', '__proto__', 'a', 'A', '"\n\\', '鍵', '\ud800', 'x'.repeat(1024)];
  const holdings = names.map((name) => hold(nodes.b, name));
  const rivals = names.map((name) => hold(nodes.c, name));
  await pass(10);
  expect(holdings.map(({ lock }) => lock?.name)).toEqual(names);
  expect(rivals.filter(({ lock }) => lock)).toEqual([]);
  for (const { release } of holdings) release();
  await pass(10);
  expect(isRising([...holdings, ...rivals].map(({ lock }) => lock!.token))).toBe(true);
});

test('when the holder crashes with two waiting, exactly one gets a higher token', async () => {
  const cluster = await Cluster.of('abcde');
  const { b, c, d } = cluster.nodes;
  const [holder, first, second] = await holdInTurn(b, c, d);
  cluster.crash('b');
  await pass(A_WHILE);
  expect(first.lock!.token).toBeGreaterThan(holder.lock!.token);
  expect(second.lock).toBeUndefined();
});

test.each([['b'], ['a', 'b']])(
  'a holder cut off as %s %s is told before the next starts',
  async (...cut) => {
    const cluster = await Cluster.of('abcde');
    const [holder] = await holdInTurn(cluster.nodes.b);
    let told = false;
    holder.lock!.signal.addEventListener('abort', () => (told = true));
    const next = cluster.nodes.c.locks.request('x', () => told);
    cluster.network.partition(cut);
    await pass(A_WHILE);
    expect(await next).toBe(true);
  },
);

test('a request that has waited five leases is granted, and keeps the lock as long', async () => {
  const { nodes } = await Cluster.of('abc', { leaseMs: 1000 });
  const [holder, waiter] = await holdInTurn(nodes.b, nodes.c);
  await pass(5000);
  expect(holder.lock!.signal.aborted).toBe(false);
  holder.release();
  await pass(5000);
  expect(waiter.lock!.signal.aborted).toBe(false);
});

test('when two waiters have timed out, a release frees the lock at once', async () => {
  const { nodes } = await Cluster.of('abc');
  const [holder] = await holdInTurn(nodes.b);
  const timeout = new AbortController();
  const waiters = [nodes.a, nodes.c].map((node) => hold(node, 'x', { signal: timeout.signal }));
  await pass(10);
  timeout.abort('too long');
  holder.release();
  await pass(10);
  const next = hold(nodes.c, 'x', { ifAvailable: true });
  await pass(10);
  expect(waiters).toMatchObject(Array(2).fill({ lock: undefined, error: 'too long' }));
  expect(next.lock).toMatchObject({ name: 'x' });
});

test('cancelling withdraws only that request, and does not touch a grant', async () => {
  const { nodes } = await Cluster.of('abc');
  const controllers = [0, 1, 2, 3].map(() => new AbortController());
  const [holder] = await holdInTurn(nodes.c);
  const waiters = controllers.map(({ signal }) => hold(nodes.b, 'x', { signal }));
  const never = hold(nodes.b, 'y', { signal: AbortSignal.abort('early') });
  await pass(10);
  for (const nth of [0, 2]) controllers[nth].abort();
  holder.release();
  await pass(10);
  controllers[1].abort();
  await pass(10);
  expect(waiters.map(({ lock }) => lock?.signal.aborted)).toEqual([
    undefined,
    false,
    undefined,
    undefined,
  ]);
  waiters[1].release();
  await pass(10);
  expect([waiters[3].lock?.name, never.error]).toEqual(['x', 'early']);
});

test('of those who ask ifAvailable, even as the cluster starts, one gets the lock', async () => {
  const cluster = new Cluster([...'abc']);
  const tries = [];
  for (const id of 'abc') tries.push(hold(await cluster.start(id), 'x', { ifAvailable: true }));
  tries.push(hold(cluster.nodes.a, 'x', { ifAvailable: true }));
  await pass(1000);
  expect(tries.map(({ lock }) => lock && 'granted').sort()).toEqual(['granted', null, null, null]);
});

test('without a majority, ifAvailable rejects with the cause and other requests wait', async () => {
  const cluster = new Cluster([...'abc']);
  const node = await cluster.start('a');
  const [impatient, patient] = [hold(node, 'x', { ifAvailable: true }), hold(node, 'y')];
  await pass(A_WHILE);
  expect([impatient.lock, patient.lock]).toEqual([undefined, undefined]);
  expect(String(impatient.error)).toMatch(/whether the lock "x" is free. A majority .* is needed/);
  await cluster.start('b');
  await pass(A_WHILE);
  expect(patient.lock?.name).toBe('y');
});

test('leaving frees what the node holds and rejects what it awaits', async () => {
  const { nodes } = await Cluster.of('abc');
  const [holder, local, remote] = await holdInTurn(nodes.b, nodes.b, nodes.c);
  void nodes.b.leave();
  holder.release();
  await pass(10);
  expect([holder.lock!.signal.aborted, remote.lock?.name]).toEqual([true, 'x']);
  expect(local.error).toMatchObject({ message: 'The node "b" has left.' });
  await expect(nodes.b.locks.request('x', () => {})).rejects.toThrow('has left');
});

test('of hundreds of locks, the last too reads aborted the moment that the lease is over', async () => {
  const { nodes } = await Cluster.of('abc');
  const holdings = Array.from({ length: 300 }, (_, nth) => hold(nodes.b, `name ${nth}`));
  await pass(A_WHILE);
  const signals = holdings.map(({ lock }) => lock!.signal);
  let told = 0;
  for (const signal of signals) signal.addEventListener('abort', () => told++);
  jest.setSystemTime(Date.now() + LEASE + 1);
  expect(signals.at(-1)!.aborted).toBe(true);
  // The others are told a few at a time, so that heartbeats go on.
  expect(told).toBeLessThan(300);
  await pass(50);
  expect(told).toBe(300);
});

test('tokens keep rising past the first reserve, and into the next term', async () => {
  const cluster = await Cluster.of('abc');
  const holdings = Array.from({ length: 500 }, (_, nth) => hold(cluster.nodes.b, `name ${nth}`));
  await pass(A_WHILE);
  cluster.crash('a');
  holdings.push(hold(cluster.nodes.c));
  await pass(A_WHILE);
  const tokens = holdings.map(({ lock }) => lock!.token);
  expect(new Set(tokens).size).toBe(501);
  expect(tokens.at(-1)).toBe(Math.max(...tokens));
});

const fault = fc.record({
  kind: fc.constantFrom('partition', 'heal', 'restart', 'rejoin', 'resign'),
  id: fc.constantFrom(...'abc'),
  afterMs: fc.nat(1500),
});

test('on a bad network with any faults, holders never overlap and service resumes', () =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.array(fault, { minLength: 4, maxLength: 8 }),
      async (seed, faults) => {
        jest.clearAllTimers();
        const cluster = await Cluster.of('abc', { through: unruly(seed, { loss: 0.1 }) });
        const grants: { id: string; token: number; alone: boolean }[] = [];
        const inside = new Set<AbortSignal>();
        const work = async ({ id, locks }: ClusterNode) => {
          for (;;) {
            await locks
              .request('x', async ({ token, signal }) => {
                grants.push({ id, token, alone: [...inside].every(({ aborted }) => aborted) });
                inside.add(signal);
                await sleep(100);
                inside.delete(signal);
              })
              .catch((error) => error instanceof LockLostError || Promise.reject(error));
          }
        };
        const employ = (node: ClusterNode) => work(node).catch(() => 'it has left');
        Object.values(cluster.nodes).forEach(employ);
        for (const { kind, id, afterMs } of faults) {
          await pass(afterMs);
          if (kind === 'partition') cluster.network.partition([id]);
          if (kind === 'heal') cluster.network.heal();
          if (kind === 'resign') cluster.nodes[id].resign();
          if (kind === 'restart') cluster.crash(id);
          if (kind === 'rejoin') void cluster.nodes[id].leave();
          if (kind === 'restart' || kind === 'rejoin') void employ(await cluster.start(id));
        }
        cluster.network.heal();
        await pass(2 * A_WHILE);
        expect(grants.filter(({ alone }) => !alone)).toEqual([]);
        expect(isRising(grants.map(({ token }) => token))).toBe(true);
        expect(new Set(grants.slice(-10).map(({ id }) => id)).size).toBe(3);
      },
    ),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 10) },
  ));

test('a grant whose lease ends before its callback can start is asked for again', async () => {
  const { nodes } = await Cluster.of('abc');
  const oversleep = () => jest.setSystemTime(Date.now() + LEASE + 1);
  const first = nodes.a.locks.request('first', oversleep).catch(({ name }) => name);
  const second = hold(nodes.a, 'second');
  await pass(2 * A_WHILE);
  expect([await first, second.lock?.signal.aborted]).toEqual(['LockLostError', false]);
});
