/** Zones against whole ticks, and `check` against `sweep`, on random timed protocols. */
import fc from 'fast-check';
import { check, replay, sweep, type World } from 'quorate';
import { bully } from 'quorate/machines';
import { plainSearch, reachableLocals } from './plain-search.js';
import { randomMutex } from './random-machines.js';

const requests = fc.constantFrom([1, 1], [2, 1], [2, 0], [1, 0, 1]);
const algorithm = randomMutex({ timers: true });
const delay = fc.integer({ min: 1, max: 3 });

test('zones reach the same states of the processes as ticks do, and give the same verdicts', async () => {
  const faults = fc.constantFrom(
    {},
    { loss: 1 },
    { duplicate: 1 },
    { crash: 1 },
    { restart: 1 },
    { reorder: true },
  );
  const verdicts: string[] = [];
  for (const { algorithm: chart, ...problem } of fc.sample(
    fc.record({ algorithm, requests, faults, delay }),
    { seed: 11, numRuns: 150 },
  )) {
    const expected = reachableLocals(chart.machine, problem, 700);
    if (!expected) continue;
    const plain = plainSearch(chart.machine, problem, 700)!;
    for (const reduction of [true, false]) {
      const seen = new Set<string>();
      const sometimes = ({ processes }: World) =>
        !seen.add(JSON.stringify(processes.map(({ state, context }) => [state, context])));
      await check(
        { ...chart, properties: [{ name: 'probe', sometimes }] },
        { ...problem, reduction, property: 'probe' },
      );
      expect([...seen].sort()).toEqual([...expected].sort());
      const { verdict } = await check(chart, {
        ...problem,
        reduction,
        property: 'every-request-served',
      });
      expect(verdict).toBe(plain.stuck !== undefined || plain.starves ? 'violated' : 'holds');
      verdicts.push(verdict);
    }
  }
  expect(verdicts.length).toBeGreaterThan(100);
  expect(new Set(verdicts).size).toBe(2);
}, 240_000);

test('no sweep finds a violation after check has said holds on the same flags', async () => {
  const kind = fc.constantFrom(
    'pause',
    'restart',
    'crash',
    'partition',
    'early',
    'loss',
    'duplicate',
  );
  const scale = fc.constantFrom(1, 0.75, 2.5);
  const problems = fc.record({
    chart: scale.chain((scale) => randomMutex({ timers: true, scale })),
    requests,
    kind,
    max: delay,
    reorder: fc.boolean(),
  });
  const verdicts: string[] = [];
  for (const { chart, requests, kind, max, reorder } of fc.sample(problems, {
    seed: 5,
    numRuns: 120,
  })) {
    const faults = { [kind]: 1, recover: 1, heal: 1, reorder };
    for (const property of ['mutual-exclusion', 'every-request-served']) {
      const flags = { requests, delay: { min: 1, max }, faults, property };
      const judge = (reduction: boolean) =>
        check(chart, { ...flags, reduction, limits: { states: 5_000 } });
      const [on, off] = [await judge(true), await judge(false)];
      if (on.stopped || off.stopped) continue;
      expect(on.violation?.property).toBe(off.violation?.property);
      verdicts.push(on.verdict);
      if (on.trace) {
        expect(replay(chart, on.trace).result().verdict).toBe('violated');
      } else {
        const swept = await sweep(chart, { ...flags, hold: 2, runs: 40, until: { steps: 200 } });
        expect(swept.violation).toBeUndefined();
      }
    }
  }
  for (const verdict of ['holds', 'violated'])
    expect(verdicts.filter((each) => each === verdict).length).toBeGreaterThan(30);
}, 240_000);

test('the number of states does not depend on the size of the delays', async () => {
  const statesWith = async (scale: number) => {
    const result = await check(bully, {
      nodes: 3,
      delay: { min: scale, max: 10 * scale },
      faults: { crash: 1 },
    });
    expect(result.verdict).toBe('holds');
    return result.states;
  };
  const states = await statesWith(1);
  expect(states).toBeLessThan(50_000);
  expect(await statesWith(1000)).toBe(states);
});
