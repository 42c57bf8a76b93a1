import { changedCharts, loadAlgorithm } from '../../../machines/catalogue.js';
import { QuorateError, type Trace } from '../../core/index.js';
import { replay } from '../../sim/index.js';

/** Whether the trace is of a catalogue chart that has changed, and can no longer replay it. */
export async function isOutdated(trace: Trace): Promise<boolean> {
  if (!changedCharts.includes(trace.algorithm)) return false;
  const algorithm = await loadAlgorithm(trace.algorithm);
  try {
    replay(algorithm, trace);
    return false;
  } catch (error) {
    if (error instanceof QuorateError) return true;
    throw error;
  }
}

export const changeOf = ({ algorithm }: Trace): string =>
  `The chart of "${algorithm}" has changed since this trace was made`;
