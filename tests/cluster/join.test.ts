import { jest } from '@jest/globals';
import { createInspector } from '@statelyai/inspect';
import { defineAlgorithm, protocol } from 'quorate';
import { broadcastChannel, join, QuorateError, type JoinOptions } from 'quorate/cluster';
import { bully, centralized, loadAlgorithm, majorityElection } from 'quorate/machines';
import {
  A_WHILE,
  Cluster,
  hold,
  isRising,
  pass,
  sleep,
  tapped,
  unruly,
  useVirtualTime,
} from './harness.js';

useVirtualTime();

describe('bad input', () => {
  const good = { id: 'a', members: ['a', 'b'] };
  test.each<[object, string]>([
    [{ id: undefined }, 'join needs an id and a list'],
    [{ id: 1 }, '"id" must be of type string, not number'],
    [{ id: 'A' }, '"A" is not among the members. Did you mean "a"?'],
    [{ members: ['a', 'a'] }, 'the member "a" is listed twice'],
    [{ members: ['a', 2] }, 'members[1] must be text'],
    [{ members: Array(65).fill('a') }, '65 members are more than 64'],
    [{ lease: 100 }, 'no option "lease". Did you mean "leaseMs"?'],
    [{ leaseMs: 0.5 }, '"leaseMs" must be a whole number from 40 to 3600000'],
    [{ transport: broadcastChannel }, '"transport" must be of type object'],
    [{ transport: {} }, '"transport" must be one such as'],
    [{ storage: {} }, 'must have the methods load() and save(text)'],
    [{ storage: { load: () => '{"highest":', save() {} } }, 'is not what "elected-lock" saves'],
    [{ storage: { load: () => '{}', save() {} } }, '"highest" is missing or damaged'],
    [{ algorithm: centralized, storage: { load() {}, save() {} } }, 'has no use for "storage"'],
    [{ algorithm: centralized, options: { silnt: true } }, 'Did you mean "silent"?'],
    [{ options: { lease: 9 } }, 'Set "leaseMs"'],
  ])('join refuses case %#', async (change, message) => {
    const joining = join({ ...good, ...change } as JoinOptions);
    await expect(joining).rejects.toThrow(message);
    await expect(joining).rejects.toBeInstanceOf(QuorateError);
    expect(jest.getTimerCount()).toBe(0);
  });

  test.each<[unknown[], string]>([
    [[7, () => {}], 'name must be text'],
    [['x'.repeat(1025), () => {}], 'at most 1024 characters'],
    [['x'], 'and a callback'],
    [['x', { mode: 'read' }, () => {}], 'must be "exclusive" or "shared"'],
    [['x', { steel: true }, () => {}], 'no option "steel"'],
    [['x', { steal: true, mode: 'shared' }, () => {}], '"steal" goes with no'],
    [['x', { signal: new AbortController() }, () => {}], 'must be an AbortSignal'],
  ])('locks.request refuses case %#', async (args, message) => {
    const { locks } = await join(good);
    await expect(Reflect.apply(locks.request, undefined, args)).rejects.toThrow(message);
  });

  test('one name more than 10,000 at once is refused', async () => {
    const node = await join(good);
    for (let nth = 0; nth < 10_000; nth++) hold(node, String(nth));
    await expect(node.locks.request('more', () => {})).rejects.toThrow('at most 10000 names');
  });
});

describe('storage', () => {
  const shelf = (saveMs: number) => {
    let text: string | undefined;
    const save = jest.fn((next: string) => sleep(saveMs).then(() => (text = next)));
    return { load: () => text && `\ufeff${text}\r\n`, save };
  };

  test.each([
    ['keeps', true],
    ['is needed to keep', false],
  ])('%s terms and tokens rising when all restart and the clock goes back', async (_, stores) => {
    const cluster = new Cluster([...'abc']);
    const shelves = cluster.members.map(() => shelf(20));
    const numbers: number[] = [];
    for (let life = 0; life < 2; life++) {
      for (const [nth, id] of cluster.members.entries()) {
        await cluster.start(id, { storage: stores ? shelves[nth] : undefined });
      }
      const holder = hold(cluster.nodes.b);
      await pass(A_WHILE);
      numbers.push(cluster.reigns[life].term, holder.lock!.token);
      for (const id of cluster.members) cluster.crash(id);
      jest.setSystemTime(Date.now() - 3_600_000);
    }
    expect(isRising(numbers)).toBe(stores);
  });

  test('is not written for each heartbeat or grant', async () => {
    const storage = shelf(1);
    const { nodes } = await Cluster.of('a', { storage });
    storage.save.mockClear();
    const grants = Array.from({ length: 100 }, () => nodes.a.locks.request('x', () => {}));
    await pass(A_WHILE);
    await Promise.all(grants);
    // Only to reserve more tokens, of which a kept lock leaves a few unused.
    expect(storage.save).toHaveBeenCalledTimes(2);
  });

  test('that cannot save stops the node before its vote is out', async () => {
    const frames: string[] = [];
    const through = tapped((frame) => (frames.push(frame), frame));
    const cluster = new Cluster(['a', 'b'], { through });
    await cluster.start('a');
    // The first save is of the number that the node takes as it starts.
    let saves = 0;
    const save = () => sleep(10).then(() => saves++ > 0 && Promise.reject(new Error('disk full')));
    const waiter = hold(await cluster.start('b', { storage: { load: () => null, save } }));
    await pass(A_WHILE);
    expect([/CANDIDATE/, /"VOTE"/].map((type) => type.test(frames.join()))).toEqual([true, false]);
    expect(cluster.kinds).toEqual(['failure']);
    expect(waiter.error).toMatchObject({ message: expect.stringContaining('disk full') });
  });
});

describe('other algorithms', () => {
  const mutexes = ['centralized', 'ricart-agrawala', 'lamport', 'maekawa', 'ra-token', 'raymond'];
  test.each([...mutexes, 'token-ring'])('%s gives named locks with rising tokens', async (name) => {
    const algorithm = await loadAlgorithm(name);
    const { nodes, problems } = await Cluster.of('abc', { algorithm, through: unruly(1, {}) });
    const log: Record<string, number[]> = { x: [], y: [] };
    const cancelled = new AbortController();
    const ghost = hold(nodes.b, 'x', { signal: cancelled.signal });
    await pass(1);
    cancelled.abort();
    ghost.release();
    for (const { locks } of Object.values(nodes)) {
      for (const lock of 'xyx') {
        void locks.request(lock, async ({ token }) => {
          log[lock].push(2 * token);
          await sleep(20);
          log[lock].push(2 * token + 1);
        });
      }
    }
    await pass(1000);
    expect([log.x.length, log.y.length, problems]).toEqual([12, 6, []]);
    expect([isRising(log.x), isRising(log.y)]).toEqual([true, true]);
    expect(() => nodes.a.whileLeader(() => {})).toThrow('holds no election');
  });

  test.each(['bully', 'ring-election', 'majority-election'])(
    '%s replaces a dead leader',
    async (name) => {
      const cluster = await Cluster.of('abc', { algorithm: await loadAlgorithm(name) });
      const [first] = cluster.leaders;
      cluster.crash(first!);
      await pass(A_WHILE);
      expect(cluster.leaders).toEqual([cluster.reigns.at(-1)!.id]);
      expect(cluster.leaders).not.toContain(first);
      expect(cluster.reigns.at(-1)!.term).toBeGreaterThan(cluster.reigns[0].term);
      await expect(cluster.nodes.b.locks.request('x', () => {})).rejects.toThrow('has no locks');
    },
  );

  test.each([
    [bully, 2],
    [majorityElection, 1],
  ])('under a partition, election %# has its number of leaders', async (algorithm, leaders) => {
    const cluster = await Cluster.of('abc', { algorithm });
    cluster.network.partition([cluster.leaders[0]!]);
    await pass(A_WHILE);
    expect(cluster.reigns.filter(({ signal }) => !signal.aborted)).toHaveLength(leaders);
  });

  test('a chart that throws stops its node, and callers learn why', async () => {
    const machine = protocol<{ messages: never; context: object }>()
      .define({ actions: { fail: () => JSON.parse('') } })
      .createMachine({
        id: 'broken',
        context: () => ({}),
        initial: 'idle',
        states: { idle: { on: { acquire: { actions: 'fail' } } }, held: { tags: 'held' } },
      });
    const algorithm = defineAlgorithm({ name: 'broken', family: 'mutex', machine });
    const cluster = await Cluster.of('a', { algorithm });
    const waiter = hold(cluster.nodes.a);
    await pass(10);
    expect(String(waiter.error)).toContain('"broken" failed in state "idle" on acquire');
    expect([cluster.kinds, jest.getTimerCount()]).toEqual([['failure'], 0]);
  });
});

test('inspect shows the node with its charts, and messages to and from its peers', async () => {
  const events = [];
  const cluster = new Cluster([...'abc']);
  const inspector = createInspector({ send: (event) => events.push(event) });
  for (const id of 'abc') await cluster.start(id, id === 'b' ? { inspect: inspector } : {});
  hold(cluster.nodes.b, 'report');
  await pass(1000);
  const actor = (name: string) => events.find((event) => event.name === name)!;
  const regions = (name: string) => Object.keys(JSON.parse(actor(name).definition).states);
  expect([regions('b'), regions('b (report)')]).toEqual([
    ['election', 'session', 'lease', 'membership', 'registry'],
    ['client', 'arbiter'],
  ]);
  const arrow = (type: string) => events.find(({ event }) => event?.type === type);
  const [a, b] = [actor('a').sessionId, actor('b').sessionId];
  expect(arrow('HEARTBEAT')).toMatchObject({ sourceId: a, sessionId: b });
  expect(arrow('ACK')).toMatchObject({ sourceId: b, sessionId: a });
  expect(events.some(({ snapshot }) => snapshot?.value?.client === 'held')).toBe(true);
});
