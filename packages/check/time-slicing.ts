import type { Task } from './search/paths.js';
import { watchingAmbient } from './cache/purity.js';

const BURST_MS = 100;

/** Lets timers, signals and messages through. */
export const breathe = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Runs a task in bursts, and calls `between` after each. That may throw, to stop it. */
export async function inBursts<Result>(task: Task<Result>, between: () => void): Promise<Result> {
  for (;;) {
    const until = performance.now() + BURST_MS;
    const last = watchingAmbient(() => {
      let step = task.next();
      while (!step.done && performance.now() < until) step = task.next();
      return step;
    });
    if (last.done) return last.value;
    await breathe();
    between();
  }
}
