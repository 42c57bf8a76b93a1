/** Gives a machine whose states have no end a bound, within which the search can finish. */
import { counted } from '../../core/format-number.js';
import { eventsIn, outcomesIn } from '../../semantics/index.js';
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
const EVENT_COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20];
/** From here on, a wider bound is tried only for a transition that has yet to be taken. */
const ENOUGH = 5;
const GROWING_RECORDS_MIN = 4;
/** The work that a bounded search may take: its steps, times the characters of a state and this overhead. */
const WORK_MAX = 6_000_000;
const CHARACTERS_PER_STEP = 100;
const STATES_MIN = 300;
const STATES_MEASURED = 300;

const ranOut = ({ result }: Searched): boolean => result.stopped?.reason === 'states';

/** For each key that has kept growing, the sizes that it has had, from its first upwards. */
function growingKeysOf({ processes: [{ states }] }: Model): Map<string, number[]> {
  const records = new Records();
  for (const { locals } of states) if (locals[0]) records.note(locals[0]);
  return new Map([...records.byKey].filter(([, sizes]) => sizes.length >= GROWING_RECORDS_MIN));
}

/** How many states like those of this search can be afforded. */
function affordableStates({ processes: [{ states, program }] }: Model): number {
  const locals = states.slice(0, STATES_MEASURED).flatMap(({ locals }) => locals);
  const work = locals.map(
    (local) =>
      (CHARACTERS_PER_STEP + local.text.length + local.childrenText.length) *
      (1 + eventsIn(program, local).length + outcomesIn(local).length),
  );
  const total = work.reduce((sum, each) => sum + each, 1);
  return Math.max(STATES_MIN, Math.ceil((WORK_MAX * work.length) / total));
}

/** Tries ever wider questions, and gives the last that has an answer. */
async function widest(
  first: Searched,
  sizes: readonly number[],
  ask: (size: number, states: number) => Promise<Searched>,
): Promise<(Searched & { size: number }) | undefined> {
  let best: (Searched & { size: number }) | undefined;
  const statesMax = affordableStates(first.model);
  for (const size of sizes) {
    const searched = await ask(size, statesMax);
    const { states, verdict, unreached, stopped } = searched.result;
    if (verdict !== 'violated' && stopped && stopped.reason !== 'bound') break;
    const expected = (states * states) / (best?.result.states || Math.sqrt(states));
    best = { ...searched, size };
    const isEnough = size >= ENOUGH && unreached.transitions.length === 0;
    if (verdict === 'violated' || isEnough || expected > statesMax) break;
  }
  return best;
}

/**
 * If the context has kept growing in the first search, this bounds the keys that have. If that is not
 * enough, it also limits the outside events.
 */
export async function withinBounds(
  first: Searched,
  search: Search,
  options: CheckOptions,
): Promise<Searched & { assumptions: string[] }> {
  if (!ranOut(first) || options.limits?.states !== undefined) return { ...first, assumptions: [] };
  const growing = [...growingKeysOf(first.model)].filter(
    ([key]) => !(key in first.model.options.bounds),
  );
  const within = (increases: number, states: number): CheckOptions => ({
    ...options,
    limits: { ...options.limits, states },
    bounds: {
      ...Object.fromEntries(
        growing.map(([key, sizes]) => [key, sizes[Math.min(increases, sizes.length - 1)]]),
      ),
      ...options.bounds,
    },
  });
  const bounded =
    growing.length > 0
      ? await widest(first, INCREASES, (size, states) => search(within(size, states)))
      : undefined;
  const missed = ({ result }: Searched): number =>
    result.violation ? -1 : result.unreached.states.length;
  const mayLimitEvents = options.requests === undefined && !options.script?.length;
  const limited =
    mayLimitEvents && (!bounded || missed(bounded) > 0)
      ? await widest(first, EVENT_COUNTS, (requests, states) =>
          search({ ...within(ENOUGH, states), requests }),
        )
      : undefined;
  if (limited && (!bounded || missed(limited) < missed(bounded)))
    return { ...limited, assumptions: [`at most ${counted(limited.size, 'outside event')}`] };
  return { ...(bounded ?? first), assumptions: [] };
}
