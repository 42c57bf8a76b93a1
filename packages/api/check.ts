/** The library's `check`, which in Node shares a long search among threads. */
import type { AnyStateMachine } from 'xstate';
import {
  check as checkWith,
  type CheckOptions as Options,
  type CheckResult,
} from '../check/check.js';
import type { StartThread } from '../check/threads/crew.js';
import { asAlgorithm, type Algorithm } from '../core/index.js';
import { requireFrom, threadCount, CHECK_THREADS_MAX, threadStarter } from './threads.js';

export interface CheckOptions extends Omit<Options, 'helpers'> {
  /** How many threads. By default, one for each core once the search turns out to be long. */
  threads?: number;
}

/** Nothing, inside a bundle or under another module loader. One thread then does it all. */
function starter(): StartThread | undefined {
  try {
    return threadStarter(requireFrom(), 'check', check) as StartThread;
  } catch {
    return undefined;
  }
}

/**
 * Explores every schedule of a scenario, and gives a shortest counterexample if there is one. Neither
 * that nor the verdict depends on threads.
 *
 * @example
 * const { verdict } = await check(ricartAgrawala, { nodes: 3, faults: { reorder: true } });
 */
export async function check(
  algorithm: Algorithm | AnyStateMachine,
  { threads, ...options }: CheckOptions = {},
): Promise<CheckResult> {
  const count = threadCount(threads, CHECK_THREADS_MAX);
  return checkWith(asAlgorithm(algorithm), {
    ...options,
    helpers: { count, isForced: threads !== undefined, starter },
  });
}
