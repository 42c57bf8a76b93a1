/** Gives a machine whose states have no end a bound, within which the search can finish. */
import { counted } from '../../core/format-number.js';
import { isObject, valueKind } from '../../core/index.js';
import { eventsIn, outcomesIn } from '../../semantics/index.js';
import { AMBIENT_BOUNDS, Records } from '../local/growth.js';
import type { Model } from '../model/model.js';
import type { Unreached } from '../report/unreached.js';
import type { CheckOptions, CheckResult } from '../result.js';
import { sweep } from '../sweep/sweep.js';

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
const STATES_MIN = 150;
/** The narrowest question gets more, since otherwise there is no verdict at all. */
const FIRST_TRY_FACTOR = 3;
/** The states beyond a bound are computed and not counted, but they take memory. */
const MEMORY_MB_MAX = 32;
const RUNS = { batch: 20, max: 1000 } as const;
/** A state of a search costs about as much as so many steps of a run. */
const STEPS_PER_STATE = 20;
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
  for (const size of sizes) {
    const searched = await ask(size, best ? statesMax : FIRST_TRY_FACTOR * statesMax);
    const { states, verdict, stopped } = searched.result;
    if (verdict !== 'violated' && stopped && stopped.reason !== 'bound') break;
    const expected = (states * states) / (best?.result.states || Math.sqrt(states));
    best = { ...searched, size };
    const isEnough = size >= ENOUGH && searched.result.unreached.transitions.length === 0;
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
  const missed = ({ result }: Searched): number =>
    result.violation ? -1 : result.unreached.states.length;
  const mayLimitEvents = options.requests === undefined && !options.script?.length;
  const limited =
    mayLimitEvents && (!bounded || missed(bounded) > 0)
      ? await widest(first, EVENT_COUNTS, (requests, states) =>
          search({ ...within(Math.min(requests, ENOUGH), states), requests }),
        )
      : undefined;
  if (bounded && !(limited && missed(limited) < missed(bounded)))
    return { ...bounded, assumptions: [] };
  const assumptions = limited ? [`at most ${counted(limited.size, 'outside event')}`] : [];
  const { result, model } = limited ?? first;
  const isDeclared = Object.keys(first.model.options.bounds).some(
    (key) => !(key in AMBIENT_BOUNDS),
  );
  return {
    result: result.violation || isDeclared ? result : await withLongRuns(result, first, options),
    model,
    assumptions,
  };
}

/** A search of a few events misses what takes many, so some long runs are sampled too. */
async function withLongRuns(
  result: CheckResult,
  first: Searched,
  { signal }: CheckOptions,
): Promise<CheckResult> {
  const { algorithm } = first.model.setup;
  const { scenario } = first.result;
  let missed: Unreached | undefined;
  let steps = STEPS_PER_STATE * affordableStates(first.model);
  for (let seed = 0; steps > 0 && seed < RUNS.max && !signal?.aborted; seed += RUNS.batch) {
    const swept = await sweep(algorithm, { ...scenario, seed, runs: RUNS.batch, signal });
    const { violation, trace, unreached } = swept;
    if (violation) {
      const verdicts = {
        ...result.verdicts,
        [violation.property]: { verdict: 'violated' as const },
      };
      return {
        ...result,
        stopped: undefined,
        verdict: 'violated',
        verdicts,
        violation,
        trace,
        shortest: false,
      };
    }
    const common = (kind: keyof Unreached): string[] =>
      unreached[kind].filter((name) => missed?.[kind].includes(name) ?? true);
    missed = { states: common('states'), transitions: common('transitions') };
    steps -= swept.steps;
  }
  return result.stopped && missed ? { ...result, unreached: missed } : result;
}
