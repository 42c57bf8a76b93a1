/**
 * Time abstraction. If every timer may fire at any moment and every message may take any time, the
 * model has all the runs of the timed one and more, and the reductions of untimed models apply to it.
 * If none of its runs goes wrong, none of the timed model's does. If one does, that proves nothing.
 */
import { QuorateError } from '../../core/index.js';
import { LimitReached, ResourceBudget } from '../limits.js';
import { ModelTooCoarse, type Detail } from '../model/context.js';
import { Model } from '../model/model.js';
import { plan, type Plan, type PlanOptions } from '../plan/plan.js';
import { mayCycle } from '../reduction/local-cycles.js';
import { MessageSetProof } from '../symbolic/proof.js';
import type { Coroutine } from '../time-slicing.js';
import { Exploration, type Coverage } from './exploration.js';

const MEMORY_SHARE = { 'time-abstraction': 1 / 8, 'message-sets': 1 / 4 } as const;
const MEMORY_MB_MAX = 1024;

type Proof = Coroutine<Coverage | undefined>;

/** Tries to prove every `always` and `eventually` in a model with timers but no clocks. */
export function* proveWithoutClocks(
  { setup, budget, options }: Model,
  { name }: Plan['abstractions'][number],
  planOptions: PlanOptions,
): Proof {
  const details = new Set<Detail>(options.details).add('timers');
  details.delete('clocks');
  const { limits, tables } = budget;
  const memoryMb = Math.min(limits.memoryMb * MEMORY_SHARE[name], MEMORY_MB_MAX);
  try {
    tables.chargeArrays(memoryMb * 2 ** 20);
    const share = new ResourceBudget({ states: limits.states, memoryMb });
    const model = new Model(setup, share, { ...options, details, punctual: false });
    model.properties.unwitnessed = [];
    return yield* name === 'message-sets'
      ? new MessageSetProof(model).run(planOptions.cycles)
      : proveAcyclic(model, planOptions);
  } catch (error) {
    // A machine or a property may fail in a run that no real system has. Any other error is ours.
    if ([LimitReached, QuorateError, ModelTooCoarse].some((kind) => error instanceof kind))
      return undefined;
    throw error;
  } finally {
    tables.chargeArrays(-memoryMb * 2 ** 20);
  }
}

/** A timer on a cycle could fire without end and flood the channels, so any cycle ends the attempt. */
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
