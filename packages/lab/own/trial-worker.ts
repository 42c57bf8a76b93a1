/** Runs a user's code before the page does, and reports each step, so that a loop is noticed. */
import type { Algorithm } from '../../core/index.js';
import { carryOut, type Plan } from '../model/run.js';
import { loadOwnAlgorithm } from './load.js';

export interface TrialRequest {
  url: string;
  /** Without one, the file is only loaded. */
  plan?: Plan;
}

/** How many steps are done, `working` where that does not apply, and `done` at the end. */
export type Beat = number | 'working' | 'done';

const beat = (message: Beat = 'working'): void => postMessage(message);

let loaded: Promise<Algorithm> | undefined;

addEventListener('message', async ({ data: { url, plan } }: MessageEvent<TrialRequest>) => {
  try {
    const algorithm = await (loaded ??= loadOwnAlgorithm(url, beat));
    beat();
    if (plan) carryOut(algorithm, plan, { beat });
  } catch {
    // The page meets the same error when it runs the code, and reports it.
  }
  beat('done');
});
