/** No call of `sweep` can choose when a thread finishes starting, so this drives its scheduler. */
import { setTimeout as sleep } from 'node:timers/promises';
import { emptyBatch, type RunSeeds } from '../../packages/check/sweep/seed-runner.js';
import { SeedScheduler } from '../../packages/check/sweep/seed-scheduler.js';

const taking =
  (...waits: number[]): RunSeeds =>
  async (_first, runs) => {
    await sleep(waits.length > 1 ? waits.shift() : waits[0]);
    return { ...emptyBatch(), runs, unreached: { states: [], transitions: [] } };
  };

test('the seeds of a thread that starts between two rounds are waited for', async () => {
  let started!: (runSeeds: RunSeeds) => void;
  const helpers = [new Promise<RunSeeds>((resolve) => (started = resolve))];
  const seeds = new SeedScheduler(1, {});
  await seeds.share(2, taking(210, 1), () => helpers);
  const second = seeds.share(6, taking(20), () => helpers);
  started(taking(200, 1));
  await second;
  expect(seeds.total.runs).toBe(6);
});
