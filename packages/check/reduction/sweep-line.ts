/**
 * The sweep-line method (Christensen, Kristensen and Mailund, 2001). A state's progress is a weighted
 * count of the operations done and the faults spent. No move lowers it, so a search can forget each
 * layer of equal progress that it has finished, and every cycle lies within one layer.
 */
import type { Setup } from '../../core/index.js';
import type { FaultAllowance } from '../../semantics/index.js';
import type { ProgressWeights } from '../model/tables.js';

/** Operations and faults count for as long as the progress stays a small integer. */
const PROGRESS_MAX = 2 ** 30;

/** If `layered` is false, every weight is 0, and all states are in one layer. */
export function progressWeights(
  setup: Setup,
  allowances: readonly FaultAllowance[],
  layered: boolean,
): ProgressWeights {
  let layers = 1;
  const nextWeight = (values: number): number => {
    if (!layered || layers * values > PROGRESS_MAX) return 0;
    layers *= values;
    return layers / values;
  };
  return {
    operations: setup.operations.map(({ length }) =>
      setup.scenario.forever ? 0 : nextWeight(length + 1),
    ),
    faults: allowances.map(({ count }) => nextWeight(count + 1)),
  };
}
