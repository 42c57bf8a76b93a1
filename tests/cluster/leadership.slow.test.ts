import { jest } from '@jest/globals';
import fc from 'fast-check';
import { broadcastChannel, type Status } from 'quorate/cluster';
import { A_WHILE, Cluster, hold, isRising, LEASE, pass, tapped } from './harness.js';
import { unruly, useVirtualTime } from './harness.js';

useVirtualTime();

const terms = ({ reigns }: Cluster) => reigns.map(({ term }) => term);
const reigning = ({ reigns }: Cluster) =>
  reigns.filter(({ signal }) => !signal.aborted).map(({ id }) => id);

test('twelve nodes that start in the same instant name one leader, and only it works', async () => {
  const cluster = await Cluster.of('abcdefghijkl');
  expect(cluster.reigns).toHaveLength(1);
  expect(cluster.leaders).toEqual([cluster.reigns[0].id]);
  expect(cluster.problems).toEqual([]);
});

test('a healthy leader stays for a minute, and a lone member leads itself', async () => {
  const [three, one] = [await Cluster.of('abc'), await Cluster.of('z')];
  await pass(60_000);
  expect([three.reigns.length, reigning(three), reigning(one)]).toEqual([1, ['a'], ['z']]);
});

test('with the lease of a browser, a leader and a holder outlast timers that fire once a second', async () => {
  Object.assign(globalThis, { location: {} });
  const { leaseMs } = broadcastChannel('tabs');
  Reflect.deleteProperty(globalThis, 'location');
  const punctual = setTimeout;
  const throttled = (ring: () => void, ms: number) =>
    punctual(ring, Math.ceil((Date.now() + ms + 1) / 1000) * 1000 - Date.now());
  Object.assign(globalThis, { setTimeout: throttled });
  try {
    const cluster = await Cluster.of('abc', { leaseMs });
    const holder = hold(cluster.nodes.b);
    await pass(60_000);
    expect([cluster.reigns.length, holder.lock!.signal.aborted]).toEqual([1, false]);
  } finally {
    Object.assign(globalThis, { setTimeout: punctual });
  }
});

test('a leader that is cut off has stepped down before another starts, in a higher term', async () => {
  const cluster = await Cluster.of('abc');
  const atStart: string[][] = [];
  cluster.nodes.b.whileLeader(() => atStart.push(reigning(cluster)));
  cluster.network.partition(['a']);
  await pass(1000);
  expect(atStart).toEqual([['b']]);
  expect(isRising(terms(cluster))).toBe(true);
  expect(cluster.reigns[0].signal.reason).toMatchObject({ name: 'AbortError' });
});

test('while the leader is frozen a waiter can time out, and the next leader serves the rest', async () => {
  let frozen = false;
  const through = tapped((frame, from) => (frozen && from === 'a' ? undefined : frame));
  const cluster = await Cluster.of('abc', { through });
  frozen = true;
  const timeout = new AbortController();
  const hasty = hold(cluster.nodes.b, 'x', { signal: timeout.signal });
  const patient = hold(cluster.nodes.c);
  await pass(LEASE / 2);
  timeout.abort('too long');
  await pass(1);
  expect(hasty.error).toBe('too long');
  await pass(A_WHILE);
  expect([reigning(cluster), isRising(terms(cluster))]).toEqual([['b'], true]);
  expect([hasty.lock, patient.lock?.name]).toEqual([undefined, 'x']);
});

test('a former leader that returns does not unseat a healthy one', async () => {
  const cluster = await Cluster.of('abc');
  cluster.network.partition(['a']);
  await pass(10 * A_WHILE);
  cluster.network.heal();
  await pass(A_WHILE);
  cluster.crash('a');
  await cluster.start('a');
  await pass(A_WHILE);
  expect(cluster.reigns.map(({ id }) => id)).toEqual(['a', 'b']);
  expect(cluster.leaders).toEqual(['b']);
});

test('a member that comes late is not sent every heartbeat that it has missed', async () => {
  let heartbeats = 0;
  const through = tapped((frame, _from, to) => {
    if (to === 'c') heartbeats += frame.split('HEARTBEAT').length - 1;
    return frame;
  });
  const cluster = new Cluster([...'abc'], { through });
  for (const id of 'ab') await cluster.start(id);
  await pass(100 * LEASE);
  await cluster.start('c');
  await pass(2 * LEASE);
  // There are eight to a lease.
  expect(heartbeats).toBeLessThan(12 * 8);
  expect([cluster.leaders, cluster.problems]).toEqual([['a'], []]);
});

test('a node that can speak but not hear keeps nobody from leading', async () => {
  let deaf = false;
  const through = tapped((frame, _from, to) => (deaf && to === 'a' ? undefined : frame));
  const cluster = await Cluster.of('abc', { through });
  deaf = true;
  await pass(2 * A_WHILE);
  expect(reigning(cluster)).toEqual(['b']);
});

test('after a sleep that only the wall clock saw, signals read aborted before any timer', async () => {
  const cluster = await Cluster.of('abc');
  const holding = hold(cluster.nodes.b);
  await pass(10);
  const { signal } = holding.lock!;
  expect([signal.aborted, reigning(cluster)]).toEqual([false, ['a']]);
  jest.setSystemTime(Date.now() + LEASE + 1);
  expect(() => signal.throwIfAborted()).toThrow('The lock "x" is lost');
  expect([reigning(cluster), cluster.nodes.a.leader]).toEqual([[], undefined]);
  // A wall clock that jumps releases nobody from a promise.
  expect(cluster.nodes.c.leader).toBe('a');
});

test('terms rise through resignations and the restart of one node or of all', async () => {
  const cluster = await Cluster.of('abc');
  for (let nth = 1; nth < 7; nth++) {
    cluster.nodes[reigning(cluster)[0]].resign();
    await pass(20);
  }
  expect(cluster.reigns.map(({ id }) => id).join('')).toBe('abcabca');
  for (const victims of ['a', 'abc']) {
    for (const id of victims) cluster.crash(id);
    for (const id of victims) await cluster.start(id);
    await pass(A_WHILE);
    expect(cluster.leaders).toEqual(reigning(cluster));
  }
  expect(cluster.reigns).toHaveLength(9);
  expect(isRising(terms(cluster))).toBe(true);
});

test('a leader that leaves hands over at once, and the lock with it', async () => {
  const cluster = await Cluster.of('abc');
  const [leaver, waiter] = [hold(cluster.nodes.a), hold(cluster.nodes.c)];
  await pass(10);
  void cluster.nodes.a.leave();
  expect(leaver.lock!.signal.aborted).toBe(true);
  leaver.release();
  await pass(10);
  expect(reigning(cluster)).toEqual(['b']);
  expect(waiter.lock!.token).toBeGreaterThan(leaver.lock!.token);
  expect(cluster.nodes.b.status.unreachable).toEqual(['a']);
});

test('leaving and joining again at once leaves no timer and no phantom', async () => {
  const cluster = await Cluster.of('abc');
  for (const id of 'aab') {
    const old = cluster.nodes[id];
    await cluster.start(id);
    void old.leave();
    await pass(A_WHILE);
    expect(cluster.leaders).toEqual(reigning(cluster));
  }
  expect(cluster.nodes.c.status.unreachable).toEqual([]);
  expect(cluster.problems).toEqual([]);
  hold(cluster.nodes.a, 'x', { ifAvailable: true });
  for (const node of Object.values(cluster.nodes)) void node.leave();
  await pass(LEASE);
  expect(jest.getTimerCount()).toBe(0);
});

test('whatever the delays, nodes that leave or restart in turn end up naming one leader', () =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.array(fc.tuple(fc.boolean(), fc.nat(1500), fc.nat(1500)), { minLength: 3, maxLength: 3 }),
      async (seed, turns) => {
        jest.clearAllTimers();
        const cluster = await Cluster.of('abc', { through: unruly(seed, { delayMs: 50 }) });
        for (const [nth, [orderly, absence, presence]] of turns.entries()) {
          const id = cluster.members[nth];
          if (orderly) void cluster.nodes[id].leave();
          else cluster.crash(id);
          await pass(absence);
          await cluster.start(id);
          await pass(presence);
        }
        await pass(2 * A_WHILE);
        expect(cluster.leaders).toEqual(reigning(cluster));
        expect(isRising(terms(cluster))).toBe(true);
      },
    ),
    { seed: 1, numRuns: 10 },
  ));

test('the status says why callers wait, and changes only when there is news', async () => {
  const cluster = new Cluster([...'abc']);
  const { subscribe } = await cluster.start('c');
  const seen: Status[] = [];
  const unsubscribe = subscribe((status) => seen.push(status));
  expect(cluster.nodes.c.status.state).toBe('starting');
  await pass(A_WHILE);
  expect(seen.at(-1)).toMatchObject({
    state: 'no-quorum',
    reason: 'A majority of the members is needed, and there is no word from "a", "b".',
  });
  await cluster.start('a');
  await pass(A_WHILE);
  const { id: leader, term } = cluster.reigns[0];
  expect(seen.at(-1)).toMatchObject({ state: 'ready', leader, term, unreachable: ['b'] });
  const count = seen.length;
  await pass(A_WHILE);
  expect(cluster.nodes.c.status).toBe(seen[count - 1]);
  unsubscribe();
  cluster.crash('a');
  await pass(A_WHILE);
  expect(seen).toHaveLength(count);
});

test('a task that fails is reported and the lead moves on, and one can be stopped', async () => {
  const cluster = await Cluster.of('abc');
  const signals: AbortSignal[] = [];
  const stop = cluster.nodes.b.whileLeader(({ signal }) => signals.push(signal));
  cluster.nodes.a.whileLeader(() => Promise.reject(new Error('no disk')));
  await pass(2 * LEASE);
  expect(cluster.problems).toMatchObject([{ message: "The leader's task failed: no disk" }]);
  stop();
  expect([signals.map(({ aborted }) => aborted), reigning(cluster)]).toEqual([[true], ['b']]);
});
