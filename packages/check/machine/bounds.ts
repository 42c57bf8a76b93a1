/** Gives a machine whose states have no end a bound, within which the search can finish. */
import { counted } from '../../core/format-number.js';
import { isObject, valueKind } from '../../core/index.js';
import { eventsIn, leftOutOf, outcomesIn } from '../../semantics/index.js';
import { LimitReached, ResourceBudget } from '../limits.js';
import { Records } from '../local/growth.js';
import { Model } from '../model/model.js';
import { replayAndVerify } from '../report/counterexample.js';
import { unreached, type Unreached } from '../report/unreached.js';
import type { CheckOptions, CheckResult } from '../result.js';
import { runTimeSliced } from '../time-slicing.js';
import { explore } from './explore.js';

export interface Searched {
  result: CheckResult;
  model: Model;
  /** The bounded model, if the unbounded one has been explored too. */
  narrow?: Model;
}

export type Search = (options: CheckOptions) => Promise<Searched>;

/** A key is bounded at its size after so many increases. */
const INCREASES = [1, 2, 3, 5, 10, 25, 100, 1000];
const EVENT_COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20];
/** From here on, a wider bound is tried only for a transition that the first search has taken. */
const ENOUGH = 5;
const GROWING_RECORDS_MIN = 4;
/** The work that a bounded search may take: its steps, times the characters of a state and this overhead. */
const WORK_MAX = 6_000_000;
const CHARACTERS_PER_STEP = 100;
const STATES_MIN = 150;
/** The narrowest question gets more, since otherwise there is no verdict at all. */
const FIRST_TRY_FACTOR = 3;
/** The states beyond a bound are computed and not counted, but they take memory. */
const MEMORY_MB_MAX = 32;
const EXPLORED_MAX = 500;
const STATES_MEASURED = 300;

const ranOut = ({ result }: Searched): boolean => result.stopped?.reason === 'states';

/** The bounds after so many increases: on the keys that have kept growing, and on all that is a collection. */
function boundsOf({ processes: [{ states }], options }: Model): {
  boundsAt(increases: number): Record<string, number>;
  mayHelp: boolean;
} {
  const records = new Records();
  const collections = new Set(['children']);
  for (const local of states.flatMap(({ locals }) => locals)) {
    records.note(local);
    for (const [key, value] of Object.entries(local.snapshot.context ?? {}))
      if (isObject(value) && /^(array|map|set)$/.test(valueKind(value))) collections.add(key);
  }
  const open = [...records.byKey].filter(([key]) => !(key in options.bounds));
  const boundsAt = (increases: number): Record<string, number> =>
    Object.fromEntries(
      open.flatMap(([key, sizes]) => {
        const size = sizes[increases] ?? sizes.at(-1)! + increases - sizes.length + 1;
        return sizes.length >= GROWING_RECORDS_MIN || collections.has(key) ? [[key, size]] : [];
      }),
    );
  const mayHelp = open.some(
    ([key, sizes]) =>
      sizes.length >= (collections.has(key) && key !== 'children' ? 2 : GROWING_RECORDS_MIN),
  );
  return { boundsAt, mayHelp };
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
  const untaken = unreached(first.model).transitions;
  for (const size of sizes) {
    const searched = await ask(size, best ? statesMax : FIRST_TRY_FACTOR * statesMax);
    const { states, verdict, stopped } = searched.result;
    if (verdict !== 'violated' && stopped && stopped.reason !== 'bound') break;
    const expected = (states * states) / (best?.result.states || Math.sqrt(states));
    best = { ...searched, size };
    const isEnough =
      size >= ENOUGH &&
      searched.result.unreached.transitions.every((name) => untaken.includes(name));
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
  const { boundsAt, mayHelp } = boundsOf(first.model);
  const within = (increases: number, states: number): CheckOptions => ({
    ...options,
    limits: {
      ...options.limits,
      states,
      memoryMb: Math.min(MEMORY_MB_MAX, options.limits?.memoryMb ?? Infinity),
    },
    bounds: { ...boundsAt(increases), ...options.bounds },
  });
  const bounded = mayHelp
    ? await widest(first, INCREASES, (size, states) => search(within(size, states)))
    : undefined;
  const mayLimitEvents = options.requests === undefined && !options.script?.length;
  const limited =
    mayLimitEvents && !bounded
      ? await widest(first, EVENT_COUNTS, (requests, states) =>
          search({ ...within(Math.min(requests, ENOUGH), states), requests }),
        )
      : undefined;
  const assumptions = limited ? [`at most ${counted(limited.size, 'outside event')}`] : [];
  const searched = bounded ?? limited ?? first;
  const isEnough =
    searched.result.violation ?? (bounded && bounded.result.unreached.transitions.length === 0);
  return {
    ...(isEnough ? searched : await withDeepRuns(searched, first.model, options)),
    assumptions,
  };
}

/** A narrow bound misses what takes many steps, so the unbounded model is explored a little too. */
async function withDeepRuns(
  { result, model: narrow }: Searched,
  first: Model,
  { limits, signal }: CheckOptions,
): Promise<Searched> {
  const seconds = Math.max(0.001, (limits?.seconds ?? Infinity) - first.budget.seconds);
  const budget = new ResourceBudget({ ...limits, seconds, states: EXPLORED_MAX }, signal);
  const details = new Set(first.options.details).add('clocks');
  const model = new Model(first.setup, budget, { ...first.options, details });
  const work = explore(model, Math.min(EXPLORED_MAX, affordableStates(first)));
  const path = await runTimeSliced(work, () => budget.assertTimeLeft()).catch((error) => {
    if (!(error instanceof LimitReached)) throw error;
  });
  if (path) {
    const { violation, trace } = replayAndVerify(model, path);
    const verdicts = { ...result.verdicts, [violation.property]: { verdict: 'violated' as const } };
    const found = { verdict: 'violated', verdicts, violation, trace, shortest: false } as const;
    return { result: { ...result, stopped: undefined, ...found }, model };
  }
  const [here, there] = [unreached(model), unreached(narrow)];
  const inBoth = (kind: keyof Unreached): string[] =>
    here[kind].filter((name) => there[kind].includes(name));
  const neither = { states: inBoth('states'), transitions: inBoth('transitions') };
  return { result: { ...result, unreached: neither, ...leftOutOf(model.setup) }, model, narrow };
}
