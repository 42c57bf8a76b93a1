/** For check-threads.slow.test.ts, which runs this in a process that has loaded the built package. */
import { check, type CheckOptions, type Property, type World } from 'quorate';
import { cases } from './random-protocols.js';

const REDUCTIONS: CheckOptions['reduction'][] = [
  ['layers', 'sleep-sets'],
  ['layers', 'macro-steps', 'sleep-sets', 'dead-messages'],
  ['macro-steps', 'persistent-sets', 'dead-messages'],
];

const probes = (note: (seen: unknown) => true): Property[] => [
  { name: 'count', always: { atMost: 2, of: ({ tags }) => tags.has('c') } },
  {
    name: 'worlds',
    always: ({ processes, monitors }: World) =>
      note([monitors.said, processes.map(({ tags }) => tags.has('b'))]),
  },
  {
    name: 'ends',
    eventually: ({ processes }: World) =>
      note(processes.map(({ state, context }) => [state, context.last])) &&
      processes[0]?.context.last !== 3,
  },
];

/** For each protocol and reduction: what the plain search finds, and what three threads find. */
export async function compareThreads(runs: number) {
  const rows = [];
  for (const [nth, { algorithm, load, faults }] of cases(900, runs).entries()) {
    const observe = async (options: CheckOptions) => {
      const seen = new Set<string>();
      const properties = probes((each) => !!seen.add(JSON.stringify(each)));
      const result = await check(
        { ...algorithm, properties },
        { ...load, faults, safety: true, ...options },
      );
      const { verdict, violation, threads, stopped } = result;
      const found = violation ? violation.story : [...seen].sort();
      return { threads, stopped, outcome: { nth, verdict, found } };
    };
    const plain = await observe({ reduction: false, limits: { states: 20_000 } });
    if (plain.stopped) continue;
    const reduction = REDUCTIONS[nth % REDUCTIONS.length];
    const [alone, shared] = [
      await observe({ reduction, threads: 1 }),
      await observe({ reduction, threads: 3 }),
    ];
    rows.push({
      plain: plain.outcome,
      alone: alone.outcome,
      shared: shared.outcome,
      threads: shared.threads,
    });
  }
  return rows;
}
