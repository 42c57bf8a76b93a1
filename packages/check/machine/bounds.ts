/** Gives a machine whose states have no end a bound, within which the search can finish. */
import { programsOf } from '../../semantics/index.js';
import { Records } from '../local/growth.js';
import type { Model } from '../model/model.js';
import type { CheckOptions, CheckResult } from '../result.js';

export interface Searched {
  result: CheckResult;
  model: Model;
}

export type Search = (options: CheckOptions) => Promise<Searched>;

/** A key is bounded at its size after so many increases. */
const INCREASES = [1, 2, 3, 5, 10, 25, 100, 1000];
const EVENT_COUNTS = [2, 3, 4, 5, 6, 8, 10, 15, 20];
/** From here on, a wider bound is tried only for a transition that has yet to be taken. */
const ENOUGH = 5;
const GROWING_RECORDS_MIN = 4;
/** A bounded search may take about so many steps. */
const STEPS_MAX = 60_000;
const STATES_MIN = 1_000;

const ranOut = ({ result }: Searched): boolean => result.stopped?.reason === 'states';

/** For each key that has kept growing, the sizes that it has had, from its first upwards. */
function growingKeysOf({ processes: [{ states }] }: Model): Map<string, number[]> {
  const records = new Records();
  for (const { locals } of states) if (locals[0]) records.note(locals[0]);
  return new Map([...records.byKey].filter(([, sizes]) => sizes.length >= GROWING_RECORDS_MIN));
}

/** Tries ever wider questions, and gives the last that has an answer. */
async function widest(
  sizes: readonly number[],
  ask: (size: number) => Promise<Searched>,
  statesMax: number,
): Promise<(Searched & { size: number }) | undefined> {
  let best: (Searched & { size: number }) | undefined;
  for (const size of sizes) {
    const searched = await ask(size);
    const { states, verdict, unreached, stopped } = searched.result;
    if (verdict !== 'violated' && stopped && stopped.reason !== 'bound') break;
    const expected = (states * states) / (best?.result.states || states);
    best = { ...searched, size };
    const isEnough = size >= ENOUGH && unreached.transitions.length === 0;
    if (verdict === 'violated' || isEnough || expected > statesMax) break;
  }
  return best;
}

/**
 * If the context has kept growing in the first search, it bounds the keys that have. If that is
 * not enough, it also limits the outside events.
 */
export async function withinBounds(
  first: Searched,
  search: Search,
  options: CheckOptions,
): Promise<Searched & { assumptions: string[] }> {
  if (!ranOut(first) || options.limits?.states !== undefined) return { ...first, assumptions: [] };
  const {
    setup,
    options: { bounds: declared },
  } = first.model;
  const statesMax = Math.max(
    STATES_MIN,
    Math.ceil(STEPS_MAX / (programsOf(setup)[0].outside!.events.length + 1)),
  );
  const limits = { ...options.limits, states: statesMax };
  const growing = [...growingKeysOf(first.model)].filter(([key]) => !(key in declared));
  const boundsAt = (increases: number): Record<string, number> => ({
    ...Object.fromEntries(
      growing.map(([key, sizes]) => [key, sizes[Math.min(increases, sizes.length - 1)]]),
    ),
    ...options.bounds,
  });
  const bounded =
    growing.length > 0
      ? await widest(
          INCREASES,
          (increases) => search({ ...options, limits, bounds: boundsAt(increases) }),
          statesMax,
        )
      : undefined;
  const mayLimitEvents = options.requests === undefined && !options.script?.length;
  if (
    bounded &&
    (bounded.result.violation || bounded.result.unreached.states.length === 0 || !mayLimitEvents)
  )
    return { ...bounded, assumptions: [] };
  const limited = mayLimitEvents
    ? await widest(
        EVENT_COUNTS,
        (requests) => search({ ...options, limits, requests, bounds: boundsAt(ENOUGH) }),
        statesMax,
      )
    : undefined;
  const missed = ({ result }: Searched): number =>
    result.violation ? -1 : result.unreached.states.length;
  if (limited && (!bounded || missed(limited) < missed(bounded)))
    return { ...limited, assumptions: [`at most ${limited.size} outside events`] };
  return { ...(bounded ?? first), assumptions: [] };
}
