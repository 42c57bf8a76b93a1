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
import type { Model } from './model.js';
import { product } from './product.js';

/** The model has turned out to be unfit for leaps. */
export class CannotLeap extends Error {}

export function canLeap({ timed, faulty, verdicts }: Model): boolean {
  return !timed && !faulty && verdicts.onlyCounts;
}

/** The states at rest to which silent deliveries lead from a state that has been expanded. */
export function* restsAfter({ listings, sites }: Model, state: Int32Array): Generator<Int32Array> {
  const rest = state.slice();
  for (const ends of product(sites.map(({ index }) => listings.restsAfter(state[index])))) {
    rest.set(ends);
    yield rest;
  }
}
