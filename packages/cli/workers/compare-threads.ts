/** Shares the rows of a comparison among threads. Each takes the longest row that nobody has taken. */
import type { Algorithm } from '../../core/index.js';
import {
  planComparison,
  type CompareOptions,
  type Comparison,
  type PlannedRow,
} from '../../sim/analysis/compare.js';
import { packageFile } from '../files.js';

/** What a thread is started with. It loads the algorithms itself, since machines are code. */
export interface Assignment {
  names: string[];
  options: CompareOptions;
  /** How many rows have been taken. */
  taken: Int32Array;
}

export type MeasuredRow = [position: number, row: Comparison];

/** With less than this to do, the main thread is done before another has started. */
const EFFORT_MIN = 5_000;

/** Measures rows until none is left. One that fails is left out. */
export function measureShare(plan: readonly PlannedRow[], taken: Int32Array): MeasuredRow[] {
  const order = [...plan.keys()].sort((a, b) => plan[b].effort - plan[a].effort);
  const measured: MeasuredRow[] = [];
  try {
    for (let nth; (nth = Atomics.add(taken, 0, 1)) < order.length;)
      measured.push([order[nth], plan[order[nth]].measure()]);
  } catch {
    Atomics.store(taken, 0, order.length);
  }
  return measured;
}

export async function compareOnThreads(
  algorithms: readonly Algorithm[],
  job: Omit<Assignment, 'taken'>,
  threads: number,
): Promise<Comparison[]> {
  const plan = planComparison(algorithms, job.options);
  const effort = plan.reduce((sum, row) => sum + row.effort, 0);
  const others = Math.min(threads, plan.length, Math.ceil(effort / EFFORT_MIN)) - 1;
  const measured = new Map(others > 0 ? await measureTogether(plan, job, others) : []);
  // The rows that failed are measured again here, so that the error is the same as on one thread.
  return plan.map((row, position) => measured.get(position) ?? row.measure());
}

async function measureTogether(
  plan: readonly PlannedRow[],
  job: Omit<Assignment, 'taken'>,
  others: number,
): Promise<MeasuredRow[]> {
  const { Worker } = await import('node:worker_threads');
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const shares = Array.from({ length: others }, () => {
    const worker = new Worker(packageFile('dist/packages/cli/compare-worker.js'), {
      workerData: { ...job, taken },
    });
    return new Promise<MeasuredRow[]>((resolve, reject) =>
      worker.once('message', resolve).once('error', reject),
    ).finally(() => worker.terminate());
  });
  return [measureShare(plan, taken), ...(await Promise.all(shares))].flat();
}
