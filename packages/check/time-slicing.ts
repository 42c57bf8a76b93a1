import { withImpurityProbe } from './cache/purity.js';

/** Work that yields now and then, so that its caller can report progress or stop it. */
export type Coroutine<Result> = Generator<void, Result>;

/** States between two yields. */
export const SLICE = 512;

const BURST_MS = 100;

/** Lets timers, signals and messages through. */
export const yieldToEventLoop = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Runs a coroutine in bursts, and calls `between` after each. That may throw, to stop it and let it clean up. */
export async function runTimeSliced<Result>(
  work: Coroutine<Result>,
  between: () => void,
): Promise<Result> {
  for (;;) {
    const until = performance.now() + BURST_MS;
    const last = withImpurityProbe(() => {
      let step = work.next();
      while (!step.done && performance.now() < until) step = work.next();
      return step;
    });
    if (last.done) return last.value;
    await yieldToEventLoop();
    try {
      between();
    } catch (error) {
      work.return(undefined as Result);
      throw error;
    }
  }
}
