/** The clock and the ids of a plain machine never repeat, so they are bounded, as widely as is cheap. */
import type { Algorithm } from '../../core/index.js';
import { AMBIENT_BOUNDS } from '../local/growth.js';
import type { CheckResult } from '../result.js';

const SIZES = [2, 4, 8, 16, 32, Infinity];
/** A wider bound is tried only after a search this small. It is worth more if a transition was never taken. */
const STATES_MAX = { allTaken: 600, someNotTaken: 5000 } as const;

/** Gives the last search, and the algorithm with its bounds. Bounds that the user has given stay. */
export async function withinAmbientBounds<Searched extends { result: CheckResult }>(
  given: Algorithm,
  search: (algorithm: Algorithm) => Promise<Searched>,
): Promise<{ first: Searched; algorithm: Algorithm }> {
  for (let nth = 0; ; nth++) {
    const widest = Object.entries(AMBIENT_BOUNDS);
    const bounds = Object.fromEntries(widest.map(([key, max]) => [key, Math.min(max, SIZES[nth])]));
    const algorithm = { ...given, bounds: { ...bounds, ...given.bounds } };
    const first = await search(algorithm);
    const { verdict, stopped, states, unreached, bounds: met } = first.result;
    const canWiden = widest.some(([key, max]) => met[key] === bounds[key] && bounds[key] < max);
    const statesMax = STATES_MAX[unreached.transitions.length > 0 ? 'someNotTaken' : 'allTaken'];
    const isOver = verdict === 'violated' || (stopped && stopped.reason !== 'bound');
    if (isOver || !canWiden || states > statesMax) return { first, algorithm };
  }
}
