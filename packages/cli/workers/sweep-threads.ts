import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { SeedBatchResult, RunSeeds } from '../../check/index.js';
import { QuorateError, type Scenario } from '../../core/index.js';
import { packageFile } from '../files.js';

/** What a thread is started with. It loads the algorithm itself, since machines are code. */
export interface Assignment {
  source: string;
  export?: string;
  scenario: Scenario;
}

export type Reply = { batch?: SeedBatchResult; error?: string };

/** Worker threads that help with a sweep. */
export class SweepThreads {
  private readonly workers: Worker[] = [];

  constructor(
    private readonly target: Pick<Assignment, 'source' | 'export'>,
    private readonly count: number,
  ) {}

  start(scenario: Scenario): Promise<RunSeeds>[] {
    return Array.from({ length: this.count }, async () => {
      const workerData: Assignment = {
        source: this.target.source,
        export: this.target.export,
        scenario,
      };
      const worker = new Worker(packageFile('dist/packages/cli/sweep-worker.js'), { workerData });
      this.workers.push(worker);
      await replyOf(worker);
      return async (first: number, count: number) => {
        worker.postMessage([first, count]);
        return (await replyOf(worker))!;
      };
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}

async function replyOf(worker: Worker): Promise<SeedBatchResult | undefined> {
  const [{ batch, error }] = (await once(worker, 'message')) as [Reply];
  if (error !== undefined) throw new QuorateError(error);
  return batch;
}
