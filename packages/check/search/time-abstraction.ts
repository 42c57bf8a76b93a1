/**
 * Time abstraction. If every timer may fire at any moment and every message may take any time, the
 * model has all the runs of the timed one and more, and the reductions of untimed models apply to it.
 * If none of its runs goes wrong, none of the timed model's does. If one does, that proves nothing.
 */
import { QuorateError } from '../../core/index.js';
import { LimitReached, ResourceBudget } from '../limits.js';
import { ModelTooCoarse, type Detail } from '../model/context.js';
import { Model } from '../model/model.js';
import { mayCycle } from '../reduction/local-cycles.js';
import type { Coroutine } from '../time-slicing.js';
import { Exploration, type ExplorationOptions } from './exploration.js';

const MEMORY_SHARE = 1 / 8;

/** A pause and an early timeout speak of time themselves, and a bound would cut other runs off. */
export const canAbstractTime = ({ timed, options, setup }: Model): boolean =>
  timed &&
  !setup.algorithm.standalone &&
  !setup.algorithm.counters &&
  !setup.algorithm.endless &&
  Object.keys(options.bounds).length === 0 &&
  options.allowances.every(({ kind }) => kind !== 'pause' && kind !== 'early');

/** Gives the finished exploration if it proves every `always` and `eventually`, or else nothing. */
export function* proveWithoutClocks(
  timed: Model,
  options: ExplorationOptions,
): Coroutine<Exploration | undefined> {
  const { limits, tables } = timed.budget;
  const memoryMb = Math.min(limits.memoryMb * MEMORY_SHARE, 1024);
  const details = new Set<Detail>(timed.options.details).add('timers');
  details.delete('clocks');
  try {
    tables.chargeArrays(memoryMb * 2 ** 20);
    const budget = new ResourceBudget({ states: limits.states, memoryMb });
    const model = new Model(timed.setup, budget, { ...timed.options, details, punctual: false });
    model.properties.unwitnessed = [];
    return yield* prove(new Exploration(model, { ...options, cycles: false, threads: undefined }));
  } catch (error) {
    // No timed run need lead to what has failed.
    if ([QuorateError, LimitReached, ModelTooCoarse].some((kind) => error instanceof kind))
      return undefined;
    throw error;
  } finally {
    tables.chargeArrays(-memoryMb * 2 ** 20);
  }
}

/** A timer on a cycle could fire without end and flood the channels, so any cycle ends the attempt. */
function* prove(exploration: Exploration): Coroutine<Exploration | undefined> {
  const { model } = exploration;
  let tested = 0;
  for (const slice of exploration.run()) {
    if (exploration.search!.deadlock) return undefined;
    if (model.transitions.records.length > 2 * tested) {
      tested = model.transitions.records.length;
      if (mayCycle(model)) return undefined;
    }
    yield slice;
  }
  const { search, deadlock } = exploration;
  return search!.finished && !deadlock && !mayCycle(model) ? exploration : undefined;
}
