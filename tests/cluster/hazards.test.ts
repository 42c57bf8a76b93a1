/** Surroundings in which a node must not carry on as if all were well. */
import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { jest } from '@jest/globals';
import { join, memory, type Problem, type Transport } from 'quorate/cluster';
import { raymond, ricartAgrawala } from 'quorate/machines';
import {
  A_WHILE,
  Cluster,
  hold,
  isRising,
  LEASE,
  pass,
  sleep,
  tapped,
  useVirtualTime,
} from './harness.js';

useVirtualTime();

const statesOf = ({ nodes }: Cluster) => Object.values(nodes).map(({ status }) => status.state);

const delayed =
  (delayMs: (from: string, to: string) => number) =>
  (inner: Transport): Transport => ({
    async connect(id, inbox) {
      const connection = await inner.connect(id, inbox);
      return {
        send: (to, frame) => void setTimeout(connection.send, delayMs(id, to), to, frame),
        close: () => connection.close(),
      };
    },
  });

describe('a link that is too slow for the lease', () => {
  test('is reported with its round trip, and the advice works', async () => {
    const through = delayed(() => 80);
    const cluster = await Cluster.of('abc', { leaseMs: 600, through });
    expect([cluster.kinds, statesOf(cluster)]).toEqual([['slow-link'], Array(3).fill('blocked')]);
    const { reason } = cluster.nodes.a.status;
    expect(reason).toMatch(/takes 16\d ms, and a lease of 600 ms allows 151 ms/);
    const leaseMs = Number(/to (\d+) or more/.exec(reason)![1]);
    const mended = await Cluster.of('abc', { leaseMs, through });
    await pass(5 * leaseMs);
    expect([mended.kinds, statesOf(mended)]).toEqual([[], Array(3).fill('ready')]);
  });

  test('blocks only the node behind it, and only while it is slow', async () => {
    let delayMs = 0;
    const through = delayed((from, to) => (from === 'c' || to === 'c' ? delayMs : 0));
    const cluster = await Cluster.of('abc', { through });
    delayMs = LEASE / 3;
    await pass(A_WHILE);
    expect(statesOf(cluster)).toEqual(['ready', 'ready', 'blocked']);
    delayMs = 0;
    await pass(A_WHILE);
    expect(statesOf(cluster)).toEqual(['ready', 'ready', 'ready']);
  });

  test('is not seen in one long pause', async () => {
    let until = 0;
    const through = delayed((_, to) => (to === 'c' ? Math.max(0, until - Date.now()) : 0));
    const cluster = await Cluster.of('abc', { through });
    until = Date.now() + 0.8 * LEASE;
    await pass(A_WHILE);
    expect(cluster.kinds).toEqual([]);
  });
});

test('a node that hears the leader but is not heard does not say ready', async () => {
  let mute = false;
  const through = tapped((frame, from) => (mute && from === 'c' ? undefined : frame));
  const cluster = await Cluster.of('abc', { through });
  mute = true;
  await pass(3 * LEASE);
  expect(cluster.nodes.c.status.state).not.toBe('ready');
});

describe('two groups on one channel', () => {
  const leading = ({ reigns }: Cluster) =>
    reigns.filter(({ signal }) => !signal.aborted).map(({ id }) => id);

  test.each([
    ['overlapping', ['p0'], ['p0', 'p1', 'p2']],
    ['disjoint', ['p0'], ['p1', 'p2']],
  ])('with %s members both stand still, until one has gone', async (_, first, second) => {
    const cluster = await Cluster.of(first);
    const holder = hold(cluster.nodes.p0);
    await pass(10);
    for (const id of ['p1', 'p2']) await cluster.start(id, { members: second });
    const waiter = hold(cluster.nodes.p1);
    await pass(2 * A_WHILE);
    expect([cluster.reigns.length, leading(cluster)]).toEqual([1, []]);
    expect([holder.lock!.signal.aborted, waiter.lock]).toEqual([true, undefined]);
    expect(statesOf(cluster)).toEqual(Array(3).fill('blocked'));
    expect(cluster.nodes.p1.status.reason).toContain('"p0" is in another group on this channel');
    cluster.crash('p0');
    await pass(2 * A_WHILE);
    expect([leading(cluster).length, waiter.lock?.name]).toEqual([1, 'x']);
  });

  test('a group of one does not lead for a moment before it has listened', async () => {
    const cluster = await Cluster.of('abc', { through: delayed(() => LEASE / 20) });
    const waiter = hold(await cluster.start('z', { members: ['z'] }));
    await pass(A_WHILE);
    expect([cluster.reigns.filter(({ id }) => id === 'z'), waiter.lock]).toEqual([[], undefined]);
  });

  test('a member of wire version 1 is found by its refusal', async () => {
    const cluster = new Cluster([...'abc']);
    const refusal = { quorate: 1, from: 'a', incarnation: '1', kind: 'refusal', terms: 'old' };
    const old = await cluster.network.connect('a', {
      receive(text) {
        const { quorate, kind, from, heard } = JSON.parse(text as string);
        if (quorate === 1 && kind === 'hello' && heard === '') {
          old.send(from, JSON.stringify(refusal));
        }
      },
      fail() {},
    });
    for (const id of 'bc') await cluster.start(id);
    await pass(2 * A_WHILE);
    expect([cluster.reigns, statesOf(cluster)]).toEqual([[], ['blocked', 'blocked']]);
  });
});

test('a second node with the id of a group of one never leads', async () => {
  const cluster = await Cluster.of('a');
  const second = await cluster.start('a');
  await pass(A_WHILE);
  expect([cluster.reigns.length, second.status.state]).toEqual([1, 'left']);
});

describe('with raymond, a root that joins again', () => {
  test.each(['leave', 'crash'])('after a %s makes no second token', async (how) => {
    const cluster = await Cluster.of('abc', { algorithm: raymond });
    const holder = hold(cluster.nodes.c);
    await pass(10);
    if (how === 'crash') cluster.crash('a');
    else await cluster.nodes.a.leave();
    const rival = hold(await cluster.start('a'));
    await pass(A_WHILE);
    expect([holder.lock?.name, rival.lock]).toEqual(['x', undefined]);
  });

  test('waits while it cannot ask every peer', async () => {
    const cluster = await Cluster.of('abc', { algorithm: raymond });
    hold(cluster.nodes.c);
    await pass(10);
    cluster.crash('a');
    cluster.network.partition(['a']);
    const rival = hold(await cluster.start('a'));
    await pass(A_WHILE);
    expect([rival.lock, cluster.nodes.a.status.state]).toEqual([undefined, 'no-quorum']);
  });

  test('before anything has happened still has the token', async () => {
    const cluster = await Cluster.of('abc', { algorithm: raymond });
    await cluster.nodes.a.leave();
    await cluster.start('a');
    await pass(10);
    const waiter = hold(cluster.nodes.c);
    await pass(A_WHILE);
    expect(waiter.lock?.name).toBe('x');
  });
});

describe('one wrong clock', () => {
  const skew = new AsyncLocalStorage<number>();

  /** Gives whatever runs within `skew.run`, and all that follows from it, a clock of its own. */
  beforeEach(() => {
    const now = Date.now.bind(Date);
    jest.spyOn(Date, 'now').mockImplementation(() => now() + (skew.getStore() ?? 0));
    for (const name of ['setTimeout', 'setImmediate'] as const) {
      const schedule = globalThis[name];
      const bound = (work, ...rest) => schedule(AsyncResource.bind(work), ...rest);
      jest.spyOn(globalThis, name).mockImplementation(bound as never);
    }
  });
  const bound = (inner: Transport): Transport => ({
    connect: (id, inbox) =>
      inner.connect(id, { ...inbox, receive: AsyncResource.bind(inbox.receive) }),
  });
  afterEach(() => jest.restoreAllMocks());

  test.each([
    ['a', 60_000],
    ['c', 60_000],
    ['a', -60_000],
  ])('at %s, off by %i ms, lets no token fall after a full restart', async (wrong, skewMs) => {
    const members = [...'abc'];
    const tokens: number[] = [];
    for (const present of [members, members.filter((id) => id !== wrong), members]) {
      const transport = bound(memory());
      const live = async (id: string) => {
        const node = await join({ id, members, transport, leaseMs: 600 });
        await node.locks.request('x', ({ token }) => tokens.push(token));
        await sleep(2000);
        await node.leave();
      };
      const lives = present.map((id) => skew.run(id === wrong ? skewMs : 0, live, id));
      await Promise.all([...lives, pass(6000)]);
    }
    expect([tokens.length, isRising(tokens)]).toEqual([8, true]);
    expect(tokens.at(-1)! / 1000).toBeLessThan(Date.now());
  });
});

describe('what never settles', () => {
  const never = () => new Promise<never>(() => {});

  test('a save shows in the status, lets the node go on once it ends, and does not hang leave', async () => {
    let finish = () => {};
    let stuck = true;
    const save = () => stuck && new Promise<void>((resolve) => (finish = resolve));
    const cluster = await Cluster.of('a', { storage: { load: () => undefined, save } });
    const { a } = cluster.nodes;
    expect([cluster.kinds, a.status.state]).toEqual([['storage'], 'blocked']);
    expect(a.status.reason).toContain('has not finished a save');
    stuck = false;
    finish();
    await pass(A_WHILE);
    expect(a.status.state).toBe('ready');

    const other = await Cluster.of('a', { storage: { load: () => undefined, save: never } });
    const left = jest.fn();
    void other.nodes.a.leave().then(left);
    await pass(LEASE);
    expect(left).toHaveBeenCalled();
  });

  test('a load makes join reject', async () => {
    const joining = join({ id: 'a', members: ['a'], storage: { load: never, save() {} } });
    await Promise.all([expect(joining).rejects.toThrow('has not loaded within'), pass(30_000)]);
  });

  test('a close is reported, and does not hang leave', async () => {
    const problems: Problem[] = [];
    const node = await join({
      id: 'a',
      members: ['a'],
      algorithm: ricartAgrawala,
      transport: { connect: () => ({ send() {}, close: never }) },
      onProblem: (problem) => problems.push(problem),
    });
    await Promise.all([node.leave(), pass(A_WHILE)]);
    expect(problems).toMatchObject([{ message: 'The transport has not finished closing.' }]);
  });
});
