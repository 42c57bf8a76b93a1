/**
 * Leaps. A delivery is silent if it sends nothing, does no job and changes nothing that an
 * invariant counts. No other process can tell when it happens, so every run can be reordered to put
 * it right before the next move of its process that is not silent. A leap is such a move together
 * with the silent deliveries before it, and a search by leaps leaves out the states between them.
 *
 * It still finds every broken invariant and every edge of every process. It finds every state at
 * rest too, by asking where silent deliveries alone can lead. It is unsound beside anything that
 * can see a delivery: time, faults, or an invariant that is a function of the whole world.
 */
import type { Model } from '../model/model.js';

/** The model has turned out to be unfit for leaps. */
export class CannotLeap extends Error {}

export function canLeap({ timed, faulty, verdicts }: Model): boolean {
  return !timed && !faulty && verdicts.onlyCounts;
}

/** Whether silent deliveries lead from a state that has been expanded to one at rest that passes. */
export function someRestAfter(
  { listings, width }: Model,
  state: Int32Array,
  passes: (rest: Int32Array) => boolean,
): boolean {
  const from = (index: number): boolean => {
    if (index === width - 1) return passes(state);
    const cell = state[index];
    const found = listings.restsAfter(cell).some((end) => ((state[index] = end), from(index + 1)));
    state[index] = cell;
    return found;
  };
  return from(0);
}
