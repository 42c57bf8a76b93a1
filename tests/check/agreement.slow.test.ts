import fc from 'fast-check';
import {
  check,
  type CheckOptions,
  type CheckResult,
  type ProcessView,
  type Property,
  type World,
} from 'quorate';
import { plainSearch, type PlainResult } from './plain-search.js';
import { randomMutex } from './random-machines.js';

const rarely = fc.constantFrom(0, 0, 0, 1);
const requests = fc.constantFrom([1, 1], [2, 1], [2, 0], [1, 0, 1], [1, 1, 1]);
const faults = fc.record({ loss: rarely, duplicate: rarely, crash: rarely, reorder: fc.boolean() });

/** With an invariant that looks at whole worlds, a search must visit every one. */
const WATCHED = {
  name: 'watched',
  always: ({ processes, messages }: World) => processes.length + messages.length >= 0,
};

const LEAPS = ['layers', 'sleep-sets', 'macro-steps', 'persistent-sets', 'dead-messages'] as const;

function expected({ unsafe, stuck, starves, enters }: PlainResult) {
  if (unsafe !== undefined) return ['mutual-exclusion', unsafe];
  if (stuck !== undefined) return ['every-request-served', stuck];
  if (starves) return ['every-request-served', 'cycle'];
  return enters ? [] : ['someone-enters', 0];
}

const actual = ({ violation }: CheckResult) =>
  violation
    ? [violation.property, violation.cycleStart === undefined ? violation.steps.length : 'cycle']
    : [];

test('on random machines the search agrees with a plain one, with reductions on and off', async () => {
  const seen = new Set<string>();
  const cases = fc.sample(fc.record({ algorithm: randomMutex(), requests, faults }), {
    seed: 4,
    numRuns: 250,
  });
  for (const { algorithm, ...problem } of cases) {
    const plain = plainSearch(algorithm.machine, problem, 600);
    if (!plain) continue;
    const [property, length] = expected(plain);
    seen.add(length === 'cycle' ? 'cycle' : String(property));
    for (const reduction of [true, false]) {
      const judge = (only?: string) => check(algorithm, { ...problem, reduction, property: only });
      expect(actual(await judge())).toEqual(expected(plain));
      const liveness = expected({ ...plain, unsafe: undefined, enters: true });
      expect(actual(await judge('every-request-served'))).toEqual(liveness);
      const everyState = { ...problem, reduction, property: WATCHED.name };
      expect((await check({ ...algorithm, properties: [WATCHED] }, everyState)).states).toBe(
        plain.states,
      );
    }
  }
  const outcomes = [
    'cycle',
    'every-request-served',
    'mutual-exclusion',
    'someone-enters',
    'undefined',
  ];
  expect([...seen].sort()).toEqual(outcomes);
}, 240_000);

test('leaps reach every end and every count that single steps reach', async () => {
  const loads = fc.constantFrom([1, 1, 1], [2, 1, 1], [2, 2], [1, 1, 0, 1], [2, 2, 1]);
  const problems = fc.record({ algorithm: randomMutex(), requests: loads, reorder: fc.boolean() });
  let reduced = 0;
  for (const { algorithm, requests, reorder } of fc.sample(problems, { seed: 6, numRuns: 130 })) {
    const scenario = { requests, faults: { reorder }, safety: true, limits: { states: 50_000 } };
    const judge = (property: Property, reduction: CheckOptions['reduction']) =>
      check(
        { ...algorithm, properties: [property] },
        { ...scenario, property: 'probe', reduction },
      );
    const endsOf = async (reduction: boolean) => {
      const ends = new Set<string>();
      const eventually = ({ processes }: World) =>
        Boolean(ends.add(JSON.stringify(processes.map(({ state, context }) => [state, context]))));
      // Named reductions leave out the hunt, which also shows the probe states that are no ends.
      const { states, stopped } = await judge({ name: 'probe', eventually }, reduction && LEAPS);
      return { ends: [...ends].sort(), states, stopped };
    };
    const single = await endsOf(false);
    if (single.stopped) continue;
    const leaping = await endsOf(true);
    expect(leaping.ends).toEqual(single.ends);
    if (leaping.states < single.states) reduced++;
    for (const tag of ['wanting', 'held']) {
      const of = ({ tags, context }: ProcessView) => tags.has(tag) && context.bit === 1;
      const probe = { name: 'probe', always: { atMost: requests.length - 1, of } };
      expect(actual(await judge(probe, true))).toEqual(actual(await judge(probe, false)));
    }
  }
  expect(reduced).toBeGreaterThan(60);
}, 240_000);
