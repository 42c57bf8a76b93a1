import { jest } from '@jest/globals';
import fc from 'fast-check';
import { join, memory, type ClusterNode, type JobRun } from 'quorate/cluster';
import { Cluster, isRising, pass, sleep, useVirtualTime } from './harness.js';
import { A_MOMENT, Group, LEASE } from './open-harness.js';

useVirtualTime();

const MINUTE = 60_000;

/** A group whose nodes all have one job. A killed node's run is over. */
class Scheduled extends Group {
  readonly runs: (JobRun & { node: ClusterNode; start: number; end?: number })[] = [];

  constructor(
    certain: boolean,
    private readonly periodMs = MINUTE,
    private readonly workMs = 100,
  ) {
    super(certain);
  }

  async start() {
    const node = await this.add();
    node.every('job', this.periodMs, async ({ signal, token }) => {
      const run = { node, signal, token, start: Date.now(), end: undefined as number | undefined };
      this.runs.push(run);
      await Promise.race([sleep(this.workMs), new Promise((end) => (signal.onabort = end))]);
      run.end = Date.now();
    });
    await pass(A_MOMENT);
    return node;
  }

  get gaps() {
    return this.runs.slice(1).map(({ start }, nth) => start - this.runs[nth].start);
  }

  get overlaps() {
    return this.runs.slice(1).filter(({ start }, nth) => !(start >= this.runs[nth].end!));
  }
}

test('a job runs at once, and then once in each period among three nodes', async () => {
  const group = new Scheduled(false);
  for (let count = 0; count < 3; count++) await group.start();
  await pass(3 * MINUTE);
  expect(group.gaps.map((gap) => Math.floor(gap / 100))).toEqual([600, 600, 600]);
  expect([isRising(group.runs.map(({ token }) => token)), group.problems]).toEqual([true, []]);
});

test('a restart of all nodes does not run it again, and after a gap it runs once', async () => {
  const group = new Scheduled(false);
  group.remove(await group.start(), 'leave');
  await pass(1000);
  group.remove(await group.start(), 'kill');
  expect(group.runs).toHaveLength(1);
  await pass(10 * MINUTE);
  await group.start();
  await pass(MINUTE - 1000);
  expect(group.runs).toHaveLength(2);
});

test('nor does a flush of the register, which the nodes remember', async () => {
  const group = new Scheduled(false);
  const first = await group.start();
  await pass(1000);
  group.wipe();
  await pass(LEASE);
  group.remove(first, 'leave');
  await group.start();
  await pass(MINUTE - 2 * LEASE);
  expect(group.runs).toHaveLength(1);
});

test('whatever comes and goes, starts are a period apart, no two overlap, and it goes on', async () => {
  const step = fc.record({
    what: fc.constantFrom('start', 'leave', 'kill', 'resign'),
    who: fc.nat(3),
    thenMs: fc.nat(6000),
  });
  const runs = fc.asyncProperty(
    fc.boolean(),
    fc.constantFrom(100, 7000),
    fc.array(step, { minLength: 6, maxLength: 10 }),
    async (certain, workMs, steps) => {
      const group = new Scheduled(certain, 5000, workMs);
      await group.start();
      for (const { what, who, thenMs } of steps) {
        const node = group.nodes[who % group.nodes.length];
        if (what === 'start' || !node) await group.start();
        else if (what === 'resign') node.resign();
        else group.remove(node, what);
        await pass(thenMs);
      }
      const before = group.runs.length;
      await group.start();
      await pass(4 * LEASE);
      for (const node of [...group.nodes]) group.remove(node, 'leave');
      await pass(LEASE);
      expect([group.gaps.filter((gap) => gap < 5000), group.overlaps]).toEqual([[], []]);
      expect(group.runs.length).toBeGreaterThan(before);
    },
  );
  await fc.assert(runs, { seed: 1, numRuns: 6 });
});

test('each job runs on a node that has it, whoever leads', async () => {
  const group = new Group(true);
  const nodes = await group.grow(3);
  const ran: string[] = [];
  for (const name of ['__proto__', 'b'])
    nodes[name.length % 2 ? 1 : 2].every(name, MINUTE, () => ran.push(name));
  await pass(MINUTE / 2);
  expect(ran.sort()).toEqual(['__proto__', 'b']);
});

test('a job that throws is reported, and waits for its next period', async () => {
  const group = new Group(true);
  const [node] = await group.grow(1);
  let runs = 0;
  node.every('job', 1000, () => Promise.reject(new Error(`run ${++runs}`)));
  await pass(1500);
  expect(group.problems.map(({ kind, message }) => [kind, message])).toEqual([
    ['callback', 'The job "job" failed: run 1'],
    ['callback', 'The job "job" failed: run 2'],
  ]);
});

test('stopping a job aborts its run, and leaving leaves no timer', async () => {
  const node = await join({ transport: memory() });
  const signals: AbortSignal[] = [];
  const stop = node.every('job', 1000, ({ signal }) => (signals.push(signal), sleep(500)));
  node.every('other', MINUTE, () => {});
  await pass(A_MOMENT);
  stop();
  await pass(5000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  await Promise.all([node.leave(), pass(A_MOMENT)]);
  expect(jest.getTimerCount()).toBe(0);
});

test('refuses what it cannot do', async () => {
  const node = await join({ transport: memory() });
  const job = () => {};
  node.every('job', 1000, job);
  expect(() => node.every('job', 1000, job)).toThrow('has the job "job" already');
  expect(() => node.every('other', NaN, job)).toThrow('1 ms or more, not NaN');
  expect(() => node.every('other', 1000, undefined as never)).toThrow('and a function');
  const fixed = await new Cluster(['a']).start('a');
  expect(() => fixed.every('job', 1000, job)).toThrow('Join without "members"');
  void node.leave();
  expect(() => node.every('other', 1000, job)).toThrow('has left');
});
