/** Tries a user's code in a worker, which can be ended if the code never returns. */
import { QuorateError } from '../../core/index.js';
import { ENDLESS_LOOP, type Plan } from '../model/run.js';
import type { Beat, TrialRequest } from './trial-worker.js';

/** Code that is silent for so many ticks is taken to loop. A replay gets a tick more for each 1,000 steps. */
const SILENCE = { tickMs: 250, ticks: 16, stepsPerTick: 1000 };

export class Trials {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly url: string,
    private readonly name: string,
  ) {}

  /** If a move of the seed never finishes, gives the number of steps before it. Any other loop throws. */
  readonly run = (plan?: Plan): Promise<number | undefined> => {
    const result = this.queue.then(() => this.attempt(plan));
    this.queue = result.catch(() => {});
    return result;
  };

  /** Ends the worker once the trials under way are over. */
  retire(): void {
    void this.queue.then(() => this.stop());
  }

  private stop(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }

  private attempt(plan?: Plan): Promise<number | undefined> {
    const worker = (this.worker ??= new Worker(new URL('./trial-worker.ts', import.meta.url), {
      type: 'module',
    }));
    const replayed = plan && 'trace' in plan ? plan.trace.steps.length : 0;
    const ticksMax = SILENCE.ticks + replayed / SILENCE.stepsPerTick;
    return new Promise((resolve, reject) => {
      let [latest, silence]: [Beat | undefined, number] = [undefined, 0];
      // Ticks are counted, and not the time, so that a computer's sleep is not taken for a loop.
      const timer = setInterval(() => {
        if (latest === undefined || ++silence < ticksMax) return;
        clearInterval(timer);
        this.stop();
        if (typeof latest === 'number') resolve(latest);
        else
          reject(
            new QuorateError(
              `${this.name}: Its code does not finish. ${plan ? ENDLESS_LOOP : 'Look for an endless loop.'}`,
            ),
          );
      }, SILENCE.tickMs);
      worker.onmessage = ({ data }: MessageEvent<Beat>) => {
        [latest, silence] = [data, 0];
        if (data !== 'done') return;
        clearInterval(timer);
        resolve(undefined);
      };
      worker.onerror = () => {
        clearInterval(timer);
        this.stop();
        reject(
          new QuorateError('The page could not start a worker. Is "quorate lab" still running?'),
        );
      };
      worker.postMessage({ url: this.url, plan } satisfies TrialRequest);
    });
  }
}
