import { check, type CheckOptions, type Property, type World } from 'quorate';
import { twoPhaseCommit } from 'quorate/machines';
import { cases } from './random-protocols.js';

type Reduction = CheckOptions['reduction'];

const REDUCTIONS: Reduction[] = [
  ['layers'],
  ['sleep-sets'],
  ['macro-steps'],
  ['persistent-sets'],
  ['dead-messages'],
  ['symmetry'],
  ['layers', 'macro-steps', 'sleep-sets', 'dead-messages'],
  ['layers', 'macro-steps', 'persistent-sets', 'dead-messages', 'symmetry'],
  true,
];

type Probe = (note: (seen: unknown) => true) => Omit<Property, 'name'>;

/** Compares each reduction with the plain search: the verdict, and all that a probing property is shown. */
async function compare(probes: Probe | Probe[], seed: number, runs: number, safety = true) {
  const saved = new Set<string>();
  const verdicts = new Set<string>();
  for (const { algorithm, load, faults } of cases(seed, runs)) {
    const observe = async (reduction: Reduction, states: number) => {
      const seen = new Set<string>();
      const properties = [probes].flat().map((probe, nth) => ({
        name: `probe-${nth}`,
        ...probe((each) => !!seen.add(JSON.stringify(each))),
      }));
      const result = await check(
        { ...algorithm, properties },
        { ...load, faults, safety, reduction, limits: { states } },
      );
      const { verdict, violation } = result;
      return { result, outcome: { verdict, kind: violation?.kind, seen: [...seen].sort() } };
    };
    const plain = await observe(false, 1_500);
    if (plain.result.stopped) continue;
    verdicts.add(plain.outcome.verdict);
    for (const reduction of REDUCTIONS) {
      const { result, outcome } = await observe(reduction, 100_000);
      expect({ reduction, load, faults, ...outcome }).toEqual({
        reduction,
        load,
        faults,
        ...plain.outcome,
      });
      if (result.verdict === 'holds' && result.states < plain.result.states)
        saved.add(String(reduction));
    }
  }
  return { saved: [...saved], verdicts: [...verdicts].sort() };
}

const SKIPPING = ['macro-steps', 'persistent-sets', 'dead-messages', 'symmetry'];
const BOTH = ['holds', 'violated'];

describe('on random protocols under faults, each reduction alone and combined', () => {
  test('shows a function invariant every world that it can tell apart', async () => {
    const states: Probe = (note) => ({
      always: ({ processes }: World) =>
        note(processes.map(({ state, crashed }) => [state, crashed])),
    });
    expect((await compare(states, 100, 40)).saved).toEqual(expect.arrayContaining(SKIPPING));
  }, 240_000);

  test('shows an invariant the ids in a context', async () => {
    const ids: Probe = (note) => ({
      always: ({ processes }: World) => note([processes[0].context.last, processes[1].state]),
    });
    expect((await compare(ids, 200, 30)).saved).toContain('symmetry');
  }, 240_000);

  test('takes a monitor through all its states', async () => {
    const history: Probe = (note) => ({ always: ({ monitors }: World) => note(monitors.said) });
    expect((await compare(history, 300, 40)).saved).toEqual(expect.arrayContaining(SKIPPING));
  }, 240_000);

  test('reaches every end', async () => {
    const ends: Probe = (note) => ({
      eventually: ({ processes }: World) =>
        note(processes.map(({ id, state, context }) => [id, state, context])),
    });
    expect((await compare(ends, 400, 40)).saved).toEqual(expect.arrayContaining(SKIPPING));
  }, 240_000);

  test('reaches every end while an invariant watches a tag', async () => {
    const ends: Probe = (note) => ({
      eventually: ({ processes, monitors }: World) =>
        note([monitors.said, processes.map(({ state, context }) => [state, context.last])]),
    });
    const watcher: Probe = (note) => ({
      always: ({ processes }: World) => note(processes.map(({ tags }) => tags.has('c'))),
    });
    const { saved } = await compare([ends, watcher], 450, 40);
    expect(saved).toEqual(expect.arrayContaining(SKIPPING));
  }, 240_000);

  test('agrees on a count', async () => {
    const count: Probe = () => ({ always: { atMost: 1, of: ({ tags }) => tags.has('c') } });
    expect((await compare(count, 500, 40)).verdicts).toEqual(BOTH);
  }, 240_000);

  test('agrees on liveness, with cycles', async () => {
    const settles: Probe = () => ({
      eventually: ({ processes }: World) =>
        !processes.some(({ id, state }) => id === 3 && state === 'c'),
    });
    expect((await compare(settles, 600, 40, false)).verdicts).toEqual(BOTH);
  }, 240_000);

  test('agrees on what can happen', async () => {
    const meets: Probe = () => ({
      sometimes: ({ processes }: World) =>
        processes
          .map(({ state }) => state)
          .join('')
          .includes('ba'),
    });
    expect((await compare(meets, 700, 30)).verdicts).toEqual(BOTH);
  }, 240_000);
});

describe('time abstraction', () => {
  const TIMED: Reduction[] = [
    ['time-abstraction'],
    ['zone-inclusion', 'layers'],
    ['zone-hull', 'layers'],
    ['time-abstraction', 'macro-steps', 'sleep-sets', 'dead-messages', 'zone-inclusion'],
    ['time-abstraction', 'layers', 'macro-steps', 'persistent-sets', 'dead-messages', 'symmetry'],
  ];

  test.each<Property>([
    { name: 'a count', always: { atMost: 1, of: ({ tags }) => tags.has('c') } },
    { name: 'a monitor', always: ({ monitors }: World) => monitors.said !== 'XY' },
    { name: 'liveness', eventually: ({ processes }: World) => processes[0].state !== 'c' },
  ])(
    'agrees with the plain timed search on $name',
    async (property) => {
      const outcomes = new Set<string>();
      for (const { algorithm, load, faults } of cases(800, 50, true)) {
        const run = (reduction: Reduction, states: number) =>
          check(
            { ...algorithm, properties: [property] },
            { ...load, faults, delay: 2, reduction, limits: { states } },
          );
        const plain = await run(false, 1_500);
        if (plain.stopped) continue;
        for (const reduction of TIMED) {
          const { verdict, reductions } = await run(reduction, 20_000);
          expect({ reduction, load, faults, verdict }).toEqual({
            reduction,
            load,
            faults,
            verdict: plain.verdict,
          });
          outcomes.add(reductions.includes('time-abstraction') ? 'proven' : verdict);
        }
      }
      expect([...outcomes].sort()).toEqual(['holds', 'proven', 'violated']);
    },
    240_000,
  );

  test('proves atomicity for six participants and a crash in a few thousand states', async () => {
    const options = { nodes: { participant: 6 }, faults: { crash: 1 }, property: 'atomicity' };
    const { verdict, states, reductions } = await check(twoPhaseCommit, options);
    expect(verdict).toBe('holds');
    expect(reductions).toEqual(expect.arrayContaining(['time-abstraction', 'symmetry']));
    expect(states).toBeLessThan(30_000);
  });
});
