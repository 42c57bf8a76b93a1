import { UNITS_PER_TIME, type Timing } from './clocks.js';

/** The time of move `later` is at least that of move `earlier` plus `gap`. */
type Constraint = readonly [later: number, earlier: number, gap: number];

/**
 * Real times for a path through zones, each as early as it can be. The first timing is the start's.
 * Messages take at least `shortestDelay` if the path allows that for all of them.
 */
export function timesOf(timings: readonly Timing[], shortestDelay: number): number[] {
  const required: Constraint[] = [];
  const wanted: Constraint[] = [];
  let clocks: { armedAt: number; delay: number }[] = [];
  timings.forEach(({ due, notDue, delivered, sources }, move) => {
    if (move > 0) required.push([move, move - 1, 0]);
    if (timings[move - 1]?.urgent) required.push([move - 1, move, 0]);
    clocks.forEach(({ armedAt, delay }, index) => {
      required.push([armedAt, move, (notDue.includes(index + 1) ? 1 : 0) - delay]);
      if (due.includes(index + 1)) required.push([move, armedAt, delay]);
      if (delivered === index + 1) wanted.push([move, armedAt, shortestDelay * UNITS_PER_TIME]);
    });
    const before = clocks;
    clocks = sources.map((source) =>
      source > 0 ? before[source - 1] : { armedAt: move, delay: -source },
    );
  });
  const times = solve(timings.length, [...required, ...wanted]) ?? solve(timings.length, required);
  if (!times) throw new Error('A path through zones has no times.');
  return times.map((time) => time / UNITS_PER_TIME);
}

/** The least solution in which the start is at 0, by Bellman and Ford. */
function solve(count: number, constraints: readonly Constraint[]): number[] | undefined {
  const times = Array.from({ length: count }, () => 0);
  for (let round = 0; round <= count && times[0] === 0; round++) {
    let changed = false;
    for (const [later, earlier, gap] of constraints) {
      if (times[later] >= times[earlier] + gap) continue;
      times[later] = times[earlier] + gap;
      changed = true;
    }
    if (!changed) return times;
  }
  return undefined;
}
