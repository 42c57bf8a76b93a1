import fc from 'fast-check';
import { check, sweep, type CheckResult } from 'quorate';
import { plainSearch, type PlainResult } from './plain-search.js';
import { randomMutex } from './random-machines.js';

const rarely = fc.constantFrom(0, 0, 0, 1);
const requests = fc.constantFrom([1, 1], [2, 1], [2, 0], [1, 0, 1], [1, 1, 1]);
const faults = fc.record({ loss: rarely, duplicate: rarely, crash: rarely, reorder: fc.boolean() });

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
      expect((await judge('someone-enters')).states).toBe(plain.states);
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

test('with timers and every fault, reductions change nothing, and no seed finds more', async () => {
  const kinds = fc.constantFrom('pause', 'restart', 'crash', 'partition', 'early', 'loss');
  const problems = fc.record({ algorithm: randomMutex({ timers: true }), requests, kind: kinds });
  const verdicts = new Set<string>();
  for (const { algorithm, requests, kind } of fc.sample(problems, { seed: 5, numRuns: 60 })) {
    const scenario = {
      requests,
      delay: { min: 1, max: 2 },
      faults: { [kind]: 1, recover: 1, heal: 1 },
    };
    const limits = { states: 30_000 };
    for (const property of ['mutual-exclusion', 'every-request-served', 'someone-enters']) {
      const [on, off] = await Promise.all(
        [true, false].map((reduction) =>
          check(algorithm, { ...scenario, property, reduction, limits }),
        ),
      );
      if (on.stopped || off.stopped) continue;
      expect(actual(on)).toEqual(actual(off));
      verdicts.add(on.verdict);
      if (on.verdict !== 'holds') continue;
      expect(on.states).toBe(off.states);
      if (property === 'someone-enters') continue;
      const swept = await sweep(algorithm, {
        ...scenario,
        property,
        hold: 2,
        runs: 30,
        until: { steps: 200 },
      });
      expect(swept.violation).toBeUndefined();
    }
  }
  expect([...verdicts].sort()).toEqual(['holds', 'violated']);
}, 240_000);
