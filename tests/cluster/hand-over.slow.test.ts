/** Hand-overs and timing, all on the default lease. */
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { LockLostError, type ClusterNode, type Transport } from 'quorate/cluster';
import { block, Cluster, hold, isRising, pass, sleep, unruly, useVirtualTime } from './harness.js';

useVirtualTime();

const LEASE = 8000;
/** A few round trips of the memory transport, and far less than a heartbeat. */
const A_MOMENT = 100;

async function started(members: string, through?: (inner: Transport) => Transport) {
  jest.clearAllTimers();
  const cluster = new Cluster([...members], { leaseMs: undefined, through });
  for (const id of members) await cluster.start(id);
  await pass(through ? LEASE : A_MOMENT);
  return cluster;
}

/** `holderId` holds "x", and `waiterId` is next. */
async function contended(members: string, holderId: string, waiterId: string) {
  const cluster = await started(members);
  const holder = hold(cluster.nodes[holderId]);
  await pass(A_MOMENT);
  const waiter = hold(cluster.nodes[waiterId]);
  await pass(A_MOMENT);
  expect([cluster.leaders, holder.lock?.name, waiter.lock]).toEqual([['a'], 'x', undefined]);
  return { cluster, ...cluster.nodes, holder, waiter };
}

const delayed =
  (delayMs: (from: string, to: string) => number) =>
  (inner: Transport): Transport => ({
    async connect(id, inbox) {
      const connection = await inner.connect(id, inbox);
      const send = (to: string, frame: string) =>
        void setTimeout(() => connection.send(to, frame), delayMs(id, to));
      return { send, close: () => connection.close() };
    },
  });

describe('a held lock', () => {
  test.each([
    ['leave', 'b', 'c'],
    ['leave', 'c', 'b'],
    ['resign', 'a', 'b'],
    ['resign', 'b', 'a'],
    ['resign', 'c', 'b'],
  ] as const)("outlives the leader's %s, held by %s and awaited by %s", async (how, ...ids) => {
    const { cluster, holder, waiter } = await contended('abc', ...ids);
    void cluster.nodes.a[how]();
    await pass(3 * LEASE);
    expect([cluster.nodes.c.leader, holder.lock!.signal.aborted]).toEqual(['b', false]);
    expect(waiter.lock).toBeUndefined();
    holder.release();
    await pass(A_MOMENT);
    expect([holder.error, holder.lock!.signal.aborted]).toEqual([undefined, true]);
    expect(waiter.lock!.token).toBeGreaterThan(holder.lock!.token);
  });

  test('moves on at once after hand-overs, even when members have left before', async () => {
    const { cluster, holder, waiter } = await contended('abcde', 'd', 'e');
    for (const id of 'ba') {
      void cluster.nodes[id].leave();
      await pass(A_MOMENT);
    }
    holder.release();
    await pass(A_MOMENT);
    expect([cluster.nodes.e.leader, holder.error, waiter.lock?.name]).toEqual([
      'c',
      undefined,
      'x',
    ]);
  });

  test.each(['b', 'c'])("stays held by %s through the leader's crash", async (id) => {
    const { cluster, holder, waiter } = await contended('abc', id, id === 'b' ? 'c' : 'b');
    cluster.crash('a');
    await pass(5 * LEASE);
    expect([holder.lock!.signal.aborted, waiter.lock]).toEqual([false, undefined]);
    holder.release();
    await pass(A_MOMENT);
    expect(holder.error).toBeUndefined();
    expect(waiter.lock!.token).toBeGreaterThan(holder.lock!.token);
  });

  test('keeps rivals out after its lease has run out, and its request rejects', async () => {
    const { cluster, holder, waiter } = await contended('abc', 'c', 'b');
    cluster.crash('a');
    cluster.network.partition(['b']);
    await pass(2 * LEASE);
    cluster.network.heal();
    await pass(5 * LEASE);
    expect([holder.lock!.signal.aborted, holder.error, waiter.lock]).toEqual([
      true,
      undefined,
      undefined,
    ]);
    holder.release();
    await pass(A_MOMENT);
    expect(holder.error).toBeInstanceOf(LockLostError);
    expect(holder.error).toMatchObject({ name: 'LockLostError' });
    expect(waiter.lock!.token).toBeGreaterThan(holder.lock!.token);
  });

  test('that is lost rejects with what its callback threw as the cause', async () => {
    const { network, nodes } = await started('abc');
    const outcome = nodes.b.locks
      .request('x', ({ signal }) => sleep(2 * LEASE).then(() => signal.throwIfAborted()))
      .catch((error) => error);
    await pass(A_MOMENT);
    network.partition(['b']);
    await pass(2 * LEASE);
    expect(await outcome).toMatchObject({ name: 'LockLostError', cause: { name: 'AbortError' } });
  });
});

describe.each([
  ['a follower', 'b'],
  ['the leader', 'a'],
])('when %s leaves while it holds a lock', (_, id) => {
  test('the lock moves on as soon as the callback has ended, and no sooner', async () => {
    const { cluster, holder, waiter } = await contended('abc', id, 'c');
    let left = false;
    void cluster.nodes[id].leave().then(() => (left = true));
    expect(holder.lock!.signal.aborted).toBe(true);
    await pass(LEASE - A_MOMENT);
    expect([left, waiter.lock]).toEqual([false, undefined]);
    holder.release();
    await pass(A_MOMENT / 2);
    expect([left, holder.error, waiter.lock?.name]).toEqual([true, undefined, 'x']);
  });

  test('a callback that runs on for a lease loses it', async () => {
    const { cluster, holder, waiter } = await contended('abc', id, 'c');
    const left = cluster.nodes[id].leave();
    await pass(LEASE + A_MOMENT);
    await left;
    expect(waiter.lock?.name).toBe('x');
    holder.release();
    await pass(1);
    expect(holder.error).toMatchObject({ name: 'LockLostError' });
  });
});

describe.each(['leave', 'resign'] as const)("on %s, the leader's task is aborted", (how) => {
  async function busyLeader() {
    const cluster = await started('abc');
    const task = { signal: undefined as AbortSignal | undefined, end() {} };
    cluster.nodes.a.whileLeader(({ signal }) => {
      task.signal = signal;
      return new Promise<void>((resolve) => (task.end = resolve));
    });
    await pass(1);
    void cluster.nodes.a[how]();
    expect(task.signal!.aborted).toBe(true);
    await pass(LEASE - A_MOMENT);
    expect(cluster.nodes.b.leader).toBe('a');
    return { b: cluster.nodes.b, task };
  }

  test('and the lead moves on when it has ended', async () => {
    const { b, task } = await busyLeader();
    task.end();
    await pass(A_MOMENT / 2);
    expect(b.leader).toBe('b');
  });

  test('and the lead moves on without it after a lease', async () => {
    const { b } = await busyLeader();
    await pass(LEASE / 4);
    expect(b.leader).toBe('b');
  });
});

test('a group of one that resigns leads again soon', async () => {
  const { nodes, reigns } = await started('a');
  nodes.a.resign();
  await pass(LEASE / 8);
  expect(reigns).toHaveLength(2);
});

test('rolling restarts and resignations lose no update and no lock', () =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.array(fc.tuple(fc.boolean(), fc.constantFrom(...'abc'), fc.nat(600)), { minLength: 6 }),
      async (seed, steps) => {
        const cluster = await started('abc', unruly(seed, { delayMs: 10 }));
        let [counter, updates] = [0, 0];
        const tokens: number[] = [];
        const errors = new Set<string>();
        const work = async ({ locks }: ClusterNode) => {
          for (;;) {
            await locks.request('x', async ({ token }) => {
              const value = counter;
              tokens.push(token);
              await sleep(200);
              [counter, updates] = [value + 1, updates + 1];
            });
          }
        };
        const employ = (node: ClusterNode) => void work(node).catch(({ name }) => errors.add(name));
        Object.values(cluster.nodes).forEach(employ);
        for (const [resigns, id, afterMs] of steps) {
          await pass(afterMs);
          if (resigns) {
            cluster.nodes[id].resign();
            continue;
          }
          let left = false;
          void cluster.nodes[id].leave().then(() => (left = true));
          while (!left) await pass(20);
          const node = await cluster.start(id);
          employ(node);
          while (node.status.state !== 'ready') await pass(20);
        }
        const before = updates;
        await pass(2 * LEASE);
        expect([counter, isRising(tokens), errors.has('LockLostError')]).toEqual([
          updates,
          true,
          false,
        ]);
        expect(updates).toBeGreaterThan(before);
      },
    ),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 10) },
  ));

describe('by default', () => {
  test.each(['a', 'ab', 'abc', 'abcdefg'])('%s grant their first lock at once', async (members) => {
    const holder = hold((await started(members)).nodes[members.at(-1)!]);
    await pass(10);
    expect(holder.lock?.name).toBe('x');
  });

  test.each(['abc', 'cba', 'bca'])(
    'members that start in the order %s are served with the last',
    async (order) => {
      const cluster = new Cluster([...'abc'], { leaseMs: undefined });
      for (const id of order) {
        await pass(3000);
        await cluster.start(id);
      }
      const holder = hold(cluster.nodes.b);
      await pass(A_MOMENT);
      expect(holder.lock?.name).toBe('x');
    },
  );

  test('a member that restarts is served, and votes, at once', async () => {
    const cluster = await started('abc');
    await Promise.all([cluster.nodes.b.leave(), pass(10)]);
    const holder = hold(await cluster.start('b'));
    await pass(A_MOMENT);
    void cluster.nodes.a.leave();
    await pass(A_MOMENT);
    expect([cluster.nodes.c.leader, holder.lock?.signal.aborted]).toEqual(['b', false]);
  });

  test('a burst of grants does not wait for heartbeats', async () => {
    const { nodes } = await started('abc');
    let grants = 0;
    for (let nth = 0; nth < 2000; nth++) void nodes.b.locks.request(`${nth}`, () => grants++);
    await pass(LEASE / 16);
    expect(grants).toBe(2000);
  });

  test('with round trips of 500 ms, 5 s of silence from any node lose nothing', () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...'abc'), fc.nat(1500), async (silent, afterMs) => {
        let until = 0;
        const through = delayed(
          (...ends) => 250 + (ends.includes(silent) ? Math.max(0, until - Date.now()) : 0),
        );
        const cluster = await started('abc', through);
        const holder = hold(cluster.nodes.b);
        await pass(1000 + afterMs);
        until = Date.now() + 5000;
        await pass(3 * LEASE);
        expect([holder.lock?.signal.aborted, cluster.reigns.length]).toEqual([false, 1]);
        expect([cluster.reigns[0].signal.aborted, cluster.problems]).toEqual([false, []]);
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 20) },
    ));

  test.each([
    ['abc', 5000, 'kept'],
    ['abc', LEASE + 1, 'LockLostError'],
    ['a', 10 * LEASE, 'kept'],
  ])('among %s, a callback that blocks for %d ms: %s', async (members, ms, expected) => {
    const cluster = await started(members);
    await pass(LEASE / 8 - A_MOMENT);
    const outcome = cluster.nodes[members.at(-1)!].locks
      .request('x', () => (block(ms), 'kept'))
      .catch(({ name }) => name);
    await pass(LEASE);
    expect([await outcome, cluster.reigns[0].signal.aborted]).toEqual([
      expected,
      expected !== 'kept',
    ]);
  });
});
