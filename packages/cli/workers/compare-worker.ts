/** One thread of the command's comparison. */
import { Console } from 'node:console';
import { parentPort, workerData } from 'node:worker_threads';
import { planComparison } from '../../sim/analysis/compare.js';
import { algorithmsNamed } from '../input/algorithm-list.js';
import { measureShare, type Assignment } from './compare-threads.js';

// What a machine logs must not spoil the result on stdout.
globalThis.console = new Console(process.stderr);
const { names, options, taken } = workerData as Assignment;
void algorithmsNamed(names).then((algorithms) =>
  parentPort!.postMessage(measureShare(planComparison(algorithms, options), taken)),
);
