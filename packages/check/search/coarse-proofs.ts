/**
 * Proofs in coarser models of time. Each has all the runs of the timed model and more. If none of its
 * runs goes wrong, none of the timed model's does. If one does, that proves nothing.
 */
import { QuorateError } from '../../core/index.js';
import { specificationOf } from '../../semantics/index.js';
import { LimitReached, ResourceBudget } from '../limits.js';
import { ModelTooCoarse, type Detail } from '../model/context.js';
import { Model } from '../model/model.js';
import { plan, zoneSearches, type Plan, type PlanOptions } from '../plan/plan.js';
import { mayCycle } from '../reduction/local-cycles.js';
import { MessageSetProof } from '../symbolic/proof.js';
import type { Coroutine } from '../time-slicing.js';
import { Exploration, type Coverage } from './exploration.js';

const MEMORY_SHARE = {
  'time-abstraction': 1 / 8,
  'message-sets': 1 / 4,
  'zone-hull': 1 / 8,
} as const;
const MEMORY_MB_MAX = 1024;

type Proof = Coroutine<Coverage | undefined>;

/** Tries to prove every `always` and `eventually` in a model of its own, with a share of the memory. */
export function* proveCoarsely(
  { setup, budget, options }: Model,
  { name }: Plan['abstractions'][number],
  planOptions: PlanOptions,
): Proof {
  const details = new Set<Detail>(options.details).add('timers');
  if (name !== 'zone-hull') details.delete('clocks');
  const { limits, tables } = budget;
  const memoryMb = Math.min(limits.memoryMb * MEMORY_SHARE[name], MEMORY_MB_MAX);
  try {
    tables.chargeArrays(memoryMb * 2 ** 20);
    const share = new ResourceBudget({ states: limits.states, memoryMb });
    const model = new Model(setup, share, { ...options, details, punctual: false });
    model.properties.unwitnessed = [];
    if (name === 'zone-hull') return yield* proveWithHulls(model, planOptions);
    return yield* name === 'message-sets'
      ? new MessageSetProof(model).run(planOptions.cycles)
      : proveAcyclic(model, planOptions);
  } catch (error) {
    // A machine or a property may fail in a run that no real system has. Any other error is ours.
    if ([LimitReached, QuorateError, ModelTooCoarse].some((kind) => error instanceof kind))
      return undefined;
    if (specificationOf(setup).claims.some(({ thrown }) => thrown === error)) return undefined;
    throw error;
  } finally {
    tables.chargeArrays(-memoryMb * 2 ** 20);
  }
}

function* proveWithHulls(model: Model, { cycles, isAutomatic }: PlanOptions): Proof {
  const [first] = plan(model, { cycles, isAutomatic, reductions: new Set(['layers']) }).searches;
  const exploration = new Exploration(model, zoneSearches(first, 'hull'), { isAutomatic });
  const hasFailed = (): boolean => exploration.deadlock || exploration.mayStarve;
  for (const slice of exploration.run()) {
    if (hasFailed()) return undefined;
    yield slice;
  }
  const { search, used } = exploration;
  if (!search!.finished || hasFailed()) return undefined;
  return { model, search, used: [...used, 'zone-hull'], threads: 1 };
}

/**
 * Without clocks the reductions of untimed models apply. But a timer on a cycle could fire without end and
 * flood the channels, so any cycle ends the attempt.
 */
function* proveAcyclic(model: Model, options: PlanOptions): Proof {
  const { searches } = plan(model, { ...options, cycles: false });
  const exploration = new Exploration(model, searches, { isAutomatic: options.isAutomatic });
  let tested = 0;
  for (const slice of exploration.run()) {
    if (exploration.deadlock) return undefined;
    if (model.transitions.records.length > 2 * tested) {
      tested = model.transitions.records.length;
      if (mayCycle(model)) return undefined;
    }
    yield slice;
  }
  const { search, deadlock, used } = exploration;
  if (!search!.finished || deadlock || mayCycle(model)) return undefined;
  return { model, search, used: [...used, 'time-abstraction'], threads: 1 };
}
