import type { FaultBudgets, Scenario, Trace, Verdict } from '../../core/index.js';
import type { Choice } from '../model/branch.js';

export interface Job {
  method: 'check' | 'sweep';
  name: string;
  /** The module of the algorithm that was given to `quorate lab`. */
  url?: string;
  scenario: Scenario;
  /** Faults to try beside the scenario's. */
  trial?: FaultBudgets;
  /** The moves made by hand, which are no part of the scenario. */
  leftOut: readonly Choice[];
  /** A plain machine has none, so there are no faults to offer. */
  hasNetwork: boolean;
}

/** Progress, until there is a verdict or an error. */
export interface Report {
  /** States or runs. */
  count: number;
  verdict?: Verdict;
  trace?: Trace;
  /** The faults that were searched, in words. */
  faults?: string;
  /** What is wrong, or what limits the verdict. */
  remark?: string;
  error?: string;
}

/** Starts a search in a worker, and returns the function that cancels it. */
export function startSearch(job: Job, onReport: (report: Report) => void): () => void {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const cancel = (): void => {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
  };
  const deliver = (report: Report): void => {
    if (report.verdict ?? report.error) cancel();
    onReport(report);
  };
  worker.onmessage = ({ data }) => deliver(data);
  worker.onerror = ({ message }) =>
    deliver({ count: 0, error: message ?? 'It could not be loaded.' });
  worker.postMessage(job);
  return cancel;
}
