/** Protocols that are broken, or questions that are malformed, must never get "holds". */
import { check, defineAlgorithm, protocol, replay, simulate, sweep } from 'quorate';
import { electedLock, majorityElection, ricartAgrawala, tokenRing } from 'quorate/machines';
import { createMachine } from 'xstate';
import ignoredAcquire from './broken/ignored-acquire.js';
import livelock from './broken/livelock.js';
import nonUniform from './broken/non-uniform-agreement.js';
import shortTimeout from './broken/short-timeout.js';
import statefulProperty from './broken/stateful-property.js';
import unilateralCommit from './broken/unilateral-commit.js';

const neverBad = { name: 'never-bad', always: { atMost: 0, of: ({ tags }) => tags.has('bad') } };
const toy = (rules, chart, more = {}) =>
  defineAlgorithm({
    name: 'toy',
    family: { name: 'toy', request: 'go' },
    machine: protocol()
      .define(rules)
      .createMachine({ id: 'toy', context: () => ({}), ...chart }),
    properties: [neverBad],
    defaults: { nodes: 1 },
    ...more,
  });
const goesBad = { initial: 'good', states: { good: { on: { go: 'bad' } }, bad: { tags: 'bad' } } };
const verdictOf = async (algorithm, options = {}) => (await check(algorithm, options)).verdict;

describe('time', () => {
  test.each([
    [5, 'violated'],
    [12, 'violated'],
    [19.5, 'violated'],
    [20, 'violated'],
    [20.5, 'holds'],
  ])('with the default delays of a run, a timeout of %d is %s', async (patience, verdict) => {
    const flags = { options: { patience }, property: 'mutual-exclusion' };
    expect(await verdictOf({ ...shortTimeout, synchronous: true }, flags)).toBe(verdict);
  });

  test('a counterexample has real times, and no timeout in it is early', async () => {
    const { trace } = await check(shortTimeout, { options: { patience: 5 } });
    const timeouts = trace.steps.filter(({ kind }) => kind === 'timeout');
    const askedAt = (node) => trace.steps.find((step) => step.node === node).time;
    expect(timeouts.map(({ node, time, early }) => [time - askedAt(node), early])).toEqual([
      [5, undefined],
      [5, undefined],
    ]);
  });

  test('four timers of 0.5 end before one of 3', async () => {
    const halves = Object.fromEntries(
      [0, 1, 2, 3].map((nth) => [`s${nth}`, { after: { half: `s${nth + 1}` } }]),
    );
    const race = toy(
      { delays: { half: () => 0.5, three: () => 3 } },
      {
        initial: 'racing',
        states: {
          racing: {
            initial: 's0',
            after: { three: 'late' },
            states: { ...halves, s4: { tags: 'bad' } },
          },
          late: {},
        },
      },
    );
    expect((await check(race)).violation.steps.at(-1).time).toBe(2);
  });

  test.each([1000, 30_000, 86_400_000])('a timer of %i costs a handful of states', async (ms) => {
    const machine = createMachine({
      initial: 'a',
      states: { a: { on: { go: 'b' } }, b: { after: { [ms]: 'done' } }, done: { tags: 'done' } },
    });
    const ends = { name: 'ends', eventually: { atMost: 0, of: ({ tags }) => !tags.has('done') } };
    const result = await check(
      { name: 'long', machine, family: { name: 'app', request: 'go' }, properties: [ends] },
      { nodes: 2 },
    );
    expect([result.verdict, result.states]).toEqual(['holds', 10]);
  });

  test.each([{ drift: 0.05 }, { serial: true }])(
    '%j is refused where there are timers, and only there',
    async (scenario) => {
      await expect(check(shortTimeout, { ...scenario, options: { patience: 50 } })).rejects.toThrow(
        'use sweep',
      );
      expect(await verdictOf(ricartAgrawala, scenario)).toBe('holds');
    },
  );
});

describe('bounds', () => {
  test('leave liveness undecided, and say so for each property', async () => {
    const { verdict, verdicts, stopped } = await check({
      ...livelock,
      properties: [...livelock.properties, neverBad],
    });
    expect([verdict, stopped.reason]).toEqual(['incomplete', 'bound']);
    expect(verdicts).toEqual({
      'all-finish': { verdict: 'incomplete', reason: expect.stringContaining('round ≤ 3') },
      'never-bad': { verdict: 'holds' },
    });
  });

  test('leave a "sometimes" undecided that is not true within them', async () => {
    const properties = [
      { name: 'fifth', sometimes: { atLeast: 1, of: ({ context }) => context.round === 5 } },
    ];
    expect(await verdictOf({ ...livelock, properties })).toBe('incomplete');
    expect(await verdictOf({ ...livelock, properties }, { bounds: { round: 5 } })).toBe('holds');
  });

  test.each([[[neverBad]], [[]]])(
    'decide nothing if the first state is past one',
    async (properties) => {
      const late = toy(
        {},
        { ...goesBad, context: () => ({ term: 5 }) },
        { bounds: { term: 3 }, properties },
      );
      expect(await check(late)).toMatchObject({
        verdict: 'incomplete',
        stopped: { explanation: expect.stringContaining('first state') },
      });
    },
  );

  test('are not needed for counters, whose livelock is then found', async () => {
    const { violation, counters } = await check({ ...livelock, bounds: {}, counters: ['round'] });
    expect([violation.property, violation.cycleStart > 0, counters]).toEqual([
      'all-finish',
      true,
      ['round'],
    ]);
  });

  test('a counter whose own value matters is refused', async () => {
    const counting = toy(
      {
        delays: { beat: () => 1 },
        guards: { isLate: ({ context }) => context.round >= 5 },
        actions: { count: ({ context }) => void context.round++ },
      },
      {
        context: () => ({ round: 0 }),
        initial: 'beating',
        states: {
          beating: {
            after: {
              beat: [
                { guard: 'isLate', target: 'bad' },
                { actions: 'count', target: 'beating', reenter: true },
              ],
            },
          },
          bad: { tags: 'bad' },
        },
      },
      { counters: ['round'] },
    );
    expect(await verdictOf(counting)).toBe('violated');
    await expect(check(counting, { reduction: false })).rejects.toThrow(
      /acts differently .* "counters" \(round\)/,
    );
  });

  test.each([majorityElection, electedLock])(
    '$name holds with no run cut off',
    async (algorithm) => {
      expect(await check(algorithm)).toMatchObject({ verdict: 'holds', bounds: {} });
    },
    240_000,
  );

  test('a lock that is never freed starves a request', async () => {
    const machine = electedLock.machine.provide({
      guards: { isFromHolder: () => false, passesToNext: () => false },
    });
    const { violation } = await check({ ...electedLock, machine }, { requests: [0, 1, 1] });
    expect(violation.property).toBe('every-request-served');
  }, 240_000);
});

describe('crashes', () => {
  test.each(['crash', 'restart'])('a %s can interrupt a broadcast', async (kind) => {
    const broadcasting = toy(
      { actions: { tell: ({ broadcast }) => broadcast({ type: 'NEWS' }) } },
      {
        initial: 'waiting',
        on: { go: { actions: 'tell' } },
        states: { waiting: { on: { NEWS: 'told' } }, told: { tags: 'told' } },
      },
      {
        properties: [
          {
            name: 'all-or-none',
            eventually: ({ processes }) =>
              processes.filter(({ tags }) => tags.has('told')).length !== 1,
          },
        ],
      },
    );
    const flags = { nodes: 3, start: [1], faults: { [`${kind}:P1`]: 1 } };
    const briefSweep = (algorithm, options) => sweep(algorithm, { ...options, runs: 200 });
    for (const search of [check, briefSweep]) {
      expect((await search(broadcasting, flags)).violation.steps).toContainEqual(
        expect.objectContaining({ kind, lost: [expect.any(Number)] }),
      );
      expect((await search(broadcasting, { ...flags, partialSends: false })).verdict).toBe('holds');
      expect(
        (await search(broadcasting, { ...flags, faults: {}, schedule: [{ kind, node: 1, at: 5 }] }))
          .verdict,
      ).toBe('holds');
    }
  });

  test.each([check, sweep])(
    'so participants that abort on their own break atomicity',
    async (search) => {
      expect((await search(unilateralCommit, { faults: { crash: 1 } })).violation.property).toBe(
        'atomicity',
      );
    },
  );

  test.each([check, sweep])(
    'an invariant of your own sees what a crashed process decided',
    async (search) => {
      expect((await search(nonUniform, { faults: { crash: 1 } })).violation.property).toBe(
        'agreement',
      );
    },
  );

  test('it sees the process as crashed, while "eventually" and the family do not see it', async () => {
    const judge = (kind) =>
      verdictOf(
        {
          ...ricartAgrawala,
          properties: [{ name: 'p', [kind]: { atMost: 0, of: ({ crashed }) => crashed } }],
        },
        { faults: { crash: 1 }, property: 'p' },
      );
    expect([await judge('always'), await judge('eventually')]).toEqual(['violated', 'holds']);
  });
});

test('a request that the chart ignores is not served', async () => {
  expect((await check(ignoredAcquire)).violation.property).toBe('every-request-served');
  const runs = [1, 2, 3, 4, 5, 6, 7, 8].map((seed) =>
    simulate(ignoredAcquire, { requests: 2, jitter: 20, seed, until: { steps: 500 } }),
  );
  const outcomes = runs.map(
    ({ verdict, entries }) => `${verdict} with ${entries.length === 6 ? 'all' : 'fewer'} entries`,
  );
  expect(new Set(outcomes)).toEqual(
    new Set(['holds with all entries', 'incomplete with fewer entries']),
  );
});

describe('refused by name', () => {
  const of = ({ tags }) => tags.has('bad');
  test.each([
    [[{ name: 'p', always: { atmost: 0, of } }], /"p" .* "atmost". Did you mean "atMost"/],
    [[{ name: 'p', always: { max: 0, of } }], /"p" .* unknown key "max"/],
    [[{ name: 'p', always: { of } }], /"p" .* no number/],
    [[{ name: 'p', always: { atMost: NaN, of } }], /"p" .* no number/],
    [[{ name: 'p', always: { atMost: 0 } }], /"p" that needs a function/],
    [[{ name: 'p', always: true }], /"p" that needs a function/],
    [[{ name: 'p', always: () => true, eventualy: () => false }], /"p" .* "eventually"/],
    [[{ name: 'p', always: async () => false }], /"p" that is async/],
    [[{ name: 'p', always: { atMost: 1, of: async () => false } }], /"p" that is async/],
    [[{ name: 'p', always: () => Promise.resolve(false) }], /"p" gives a promise/],
    [[neverBad, { ...neverBad, always: () => true }], /two properties named "never-bad"/],
    [[{ name: 'p', rising: (process) => (of(process) ? NaN : undefined) }], /"p" gives NaN for P1/],
  ])('a malformed property, %#', async (properties, message) => {
    const algorithm = toy({}, goesBad, { properties });
    await expect(check(algorithm)).rejects.toThrow(message);
    await expect(sweep(algorithm)).rejects.toThrow(message);
    expect(() => simulate(algorithm)).toThrow(message);
  });

  test('a property that keeps state', async () => {
    await expect(check(statefulProperty)).rejects.toThrow('"one-value-ever" is impure');
  });

  test.each([
    ['crypto', () => crypto.getRandomValues(new Uint32Array(1))[0] === 0],
    ['crypto', () => process.getBuiltinModule('node:crypto').randomInt(2 ** 30) === 0],
    ['performance.now', () => performance.now() < 0],
    ['process.hrtime', () => process.hrtime.bigint() < 0n],
  ])('a guard that uses %s', async (name, rare) => {
    const chart = {
      ...goesBad,
      states: { ...goesBad.states, good: { on: { go: { guard: 'rare', target: 'bad' } } } },
    };
    for (const search of [check, sweep])
      await expect(search(toy({ guards: { rare } }, chart))).rejects.toThrow(`it uses ${name}`);
  });
});

test('keys that come in different orders are named', async () => {
  const adviceWith = async (seen) => {
    const greeting = toy(
      {
        actions: {
          greet: ({ broadcast }) => broadcast({ type: 'HI' }),
          note: ({ context, event }) => void (context.seen[`p${event.from}`] = true),
        },
      },
      { context: () => ({ seen }), on: { go: { actions: 'greet' }, HI: { actions: 'note' } } },
    );
    return (await check(greeting, { nodes: 3 })).advice;
  };
  expect(await adviceWith({})).toEqual([expect.stringMatching(/^context\.seen .* Sort its keys/)]);
  expect(await adviceWith({ p1: false, p2: false, p3: false })).toEqual([]);
});

test('a sweep that never meets a "sometimes" has no verdict', async () => {
  const never = toy({}, goesBad, { properties: [{ name: 'rare', sometimes: () => false }] });
  expect(await sweep(never, { runs: 5 })).toMatchObject({
    verdict: 'incomplete',
    stopped: { reason: 'unwitnessed' },
  });
});

test('a replay has its run’s verdict, though a scheduled fault never struck', () => {
  const schedule = [
    { kind: 'crash', node: 2, at: 0 },
    { kind: 'loss', type: 'TOKEN', from: 2, node: 3, at: 0 },
  ];
  const { verdict, trace } = simulate(tokenRing, { nodes: 4, schedule });
  expect([verdict, replay(tokenRing, trace).result().verdict]).toEqual(['violated', 'violated']);
});

test('a violation comes with its story', async () => {
  const { violation } = await check(ricartAgrawala, { nodes: 2, faults: { loss: 1 } });
  expect(violation.story.split('\n')).toHaveLength(violation.steps.length + 1);
  expect(violation.story).toMatch(
    /loses REQUEST[^]*every-request-served is violated\. P\d is wanting/,
  );
});
