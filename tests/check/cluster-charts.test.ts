/** The two charts behind `join`. docs/embedding.md has the commands for larger bounds. */
import { check, sweep, type Algorithm, type FaultBudgets, type SweepOptions } from 'quorate';
import { electedLock, majorityElection } from 'quorate/machines';
import { assign } from 'xstate';

const mutant = (algorithm: Algorithm, rules: object): Algorithm => ({
  ...algorithm,
  machine: algorithm.machine.provide(rules),
});
/** As under `join` without `storage`: a restart leaves a process nothing but the clock. */
const diskless = (algorithm: Algorithm): Algorithm => ({ ...algorithm, durable: undefined });

describe('every schedule of three processes', () => {
  const election = { nodes: 3, punctual: true, bounds: { highest: 3, round: 10 } };
  const lock = { requests: [1, 1, 0], punctual: true, bounds: { highest: 300, round: 5 } };

  test('majority-election holds with every mix of delays', async () => {
    const result = await check(majorityElection, { ...election, punctual: false });
    expect(result.verdict).toBe('holds');
    expect(result.properties).toEqual(
      expect.arrayContaining(['one-leader', 'one-leader-per-term', 'agreement']),
    );
  });

  test.each<FaultBudgets>([
    { crash: 1, recover: 1 },
    { restart: 1 },
    { pause: 1 },
    { partition: 1, heal: 1 },
    { loss: 1, duplicate: 1, reorder: true },
    { early: 1 },
  ])('majority-election holds under %j', async (faults) => {
    expect((await check(majorityElection, { ...election, faults })).verdict).toBe('holds');
  });

  test('all agree on a leader, however a resignation and a return cross', async () => {
    const script = [{ node: 1, event: 'resign' }];
    const result = await check(majorityElection, { ...election, script, faults: { restart: 1 } });
    expect([result.verdict, result.unreached.states]).toEqual(['holds', []]);
  });

  test('elected-lock serves the others, whenever a request is cancelled', async () => {
    const script = ['acquire', 'cancel', 'release'].map((event) => ({ node: 2, event }));
    const result = await check(electedLock, { ...lock, requests: [0, 0, 1], script });
    expect(result.verdict).toBe('holds');
  });

  test.each<FaultBudgets>([{}, { crash: 1 }, { restart: 1 }, { loss: 1 }])(
    'elected-lock holds under %j',
    async (faults) => {
      const result = await check(electedLock, { ...lock, faults });
      expect(result.verdict).toBe('holds');
      expect(result.properties).toEqual(
        expect.arrayContaining(['mutual-exclusion', 'tokens-rise', 'one-leader-per-term']),
      );
    },
  );

  // These show that the bounds leave room for a change of leader, and so for what can go wrong.
  test('a promise shorter than the lease gives two leaders', async () => {
    const hasty = mutant(majorityElection, { delays: { promise: 4 } });
    const { violation } = await check(hasty, { ...election, faults: { partition: 1 } });
    expect(violation?.property).toBe('one-leader');
  });

  test('with neither storage nor a wall clock, a term is used twice', async () => {
    const scenario = { ...election, nodes: 1, faults: { restart: 1 } };
    const { violation } = await check(diskless(majorityElection), scenario);
    expect(violation?.property).toBe('one-leader-per-term');
  });

  test('tokens fall if a new coordinator does not count from its term', async () => {
    const startGranting = assign({ granting: true, lastToken: 0 });
    const reckless = mutant(electedLock, { actions: { startGranting } });
    const { violation } = await check(reckless, { ...lock, faults: { crash: 1 } });
    expect(violation?.property).toBe('tokens-rise');
  });
});

describe('timed runs of five processes whose clocks drift', () => {
  const faults = {
    ...{ loss: 4, duplicate: 2, reorder: true },
    ...{ crash: 2, recover: 2, restart: 3, pause: 2, partition: 2, heal: 2 },
  };
  const stormy = { nodes: 5, delay: { min: 1, max: 10 }, drift: 0.05, faults };
  const election = { ...stormy, runs: 50 };
  const lock = { ...stormy, requests: 2, hold: 100, runs: 10 };

  test.each([
    ['majority-election with storage', majorityElection, election],
    ['majority-election without', diskless(majorityElection), election],
    ['elected-lock with storage', electedLock, lock],
    ['elected-lock without', diskless(electedLock), lock],
  ])('%s keeps its leases apart, and recovers', async (_, algorithm, scenario) => {
    const { verdict, runs } = await sweep(algorithm, scenario);
    expect([verdict, runs]).toEqual(['holds', scenario.runs]);
  });

  // A timeout that comes early is a clock that drifts without bound, which no lease survives.
  test.each([
    ['one-leader-per-term', majorityElection, election],
    ['tokens-rise', electedLock, lock],
  ])('%s holds under early timeouts too', async (property, algorithm, scenario) => {
    const result = await sweep(algorithm, {
      ...scenario,
      faults: { ...faults, early: 5 },
      property,
    });
    expect(result.verdict).toBe('holds');
  });

  test('leases overlap if clocks drift far more than is assumed', async () => {
    const scenario: SweepOptions = {
      ...election,
      faults: {},
      start: [1],
      schedule: [
        { kind: 'partition', nodes: [1], at: 100 },
        { kind: 'heal', at: 400 },
      ],
      property: 'one-leader',
      runs: 100,
    };
    expect((await sweep(majorityElection, scenario)).verdict).toBe('holds');
    const { violation } = await sweep(majorityElection, { ...scenario, drift: 0.5, runs: 2000 });
    expect(violation?.property).toBe('one-leader');
  });

  test('two hold the lock if a new coordinator does not wait for old sessions', async () => {
    const hasty = mutant(electedLock, { guards: { allHaveReported: () => true } });
    // P2 holds the lock, and is cut off together with the coordinator.
    const scenario: SweepOptions = {
      ...lock,
      requests: 0,
      hold: 500,
      faults: {},
      script: [
        { node: 2, event: 'acquire' },
        { node: 3, event: 'acquire', at: 150 },
      ],
      schedule: [{ kind: 'partition', nodes: [1, 2], at: 200 }],
      property: 'mutual-exclusion',
    };
    expect((await sweep(electedLock, scenario)).verdict).toBe('holds');
    expect((await sweep(hasty, scenario)).violation?.property).toBe('mutual-exclusion');
  });
});
