import { ResourceBudget } from '../limits.js';
import { Model } from '../model/model.js';
import type { ModelOptions } from '../model/tables.js';
import type { Coroutine } from '../time-slicing.js';

const MEMORY_MB_MAX = 1024;

/**
 * Does optional work beside a search, in a model of its own and within a share of the memory. If the
 * work fails, it gives nothing. The search itself meets every failure that a real run leads to.
 */
export function* inSideModel<Result>(
  { setup, budget, options }: Model,
  memoryShare: number,
  changes: Partial<ModelOptions>,
  work: (model: Model) => Coroutine<Result>,
): Coroutine<Result | undefined> {
  const { limits, tables } = budget;
  const memoryMb = Math.min(limits.memoryMb * memoryShare, MEMORY_MB_MAX);
  try {
    tables.chargeArrays(memoryMb * 2 ** 20);
    const share = new ResourceBudget({ states: limits.states, memoryMb });
    const model = new Model(setup, share, { ...options, ...changes });
    model.properties.unwitnessed = [];
    return yield* work(model);
  } catch {
    return undefined;
  } finally {
    tables.chargeArrays(-memoryMb * 2 ** 20);
  }
}
