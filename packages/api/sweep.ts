/** The library's `sweep`, which in Node shares its seeds among threads. */
import type { AnyStateMachine } from 'xstate';
import { sweep as sweepWith, type SweepOptions as Options } from '../check/sweep/sweep.js';
import type { SweepResult } from '../check/sweep/sweep.js';
import { SweepThreads, type Assignment } from '../check/sweep/threads.js';
import { asAlgorithm, messageOf, QuorateError, type Algorithm } from '../core/index.js';
import { requireFrom, threadCount, threadStarter } from './threads.js';

export interface SweepOptions extends Omit<Options, 'helpers'> {
  /** How many threads. By default, one for each core. */
  threads?: number;
  /**
   * The path or file URL of the module that exports the algorithm, so that other threads can load
   * it. An algorithm of the catalogue needs none.
   */
  module?: string | URL;
}

/** Where a thread finds the algorithm, and how to start one. */
type Files = Omit<Assignment, 'scenario'> & { start: ReturnType<typeof threadStarter> };

/** Only the very same object will do, since a changed copy would give other results. */
function locate(algorithm: Algorithm | AnyStateMachine, module: string | URL | undefined): Files {
  const { resolve } = process.getBuiltinModule('node:path');
  const { fileURLToPath } = process.getBuiltinModule('node:url');
  const file =
    module && (/^file:/.test(`${module}`) ? fileURLToPath(module) : resolve(`${module}`));
  const require = requireFrom(file);
  const source = file || require.resolve('quorate/machines');
  const exports = require(source);
  const name = Object.keys(exports).find((key) => exports[key] === algorithm);
  if (name === undefined && exports !== algorithm)
    throw new Error('it does not export the object that was given to sweep');
  return { source, export: name, start: threadStarter(require, 'sweep', sweep) };
}

function locateModule(algorithm: Algorithm | AnyStateMachine, module: string | URL): Files {
  try {
    return locate(algorithm, module);
  } catch (cause) {
    const reason = messageOf(cause).split('\n')[0].replace(/\.$/, '');
    throw new QuorateError(`module: threads cannot use ${module}: ${reason}.`, { cause });
  }
}

/** Nothing, for an algorithm of the caller's own or inside a bundle. One thread then does it all. */
function locateInCatalogue(algorithm: Algorithm | AnyStateMachine): Files | undefined {
  try {
    return locate(algorithm, undefined);
  } catch {
    return undefined;
  }
}

/**
 * Runs a scenario with many seeds, and shrinks a failure. The result does not depend on threads.
 *
 * @example
 * await sweep(maekawa, { nodes: 13, requests: 2, faults: { duplicate: 1 }, runs: 10_000 });
 */
export async function sweep(
  algorithm: Algorithm | AnyStateMachine,
  { threads, module, ...options }: SweepOptions = {},
): Promise<SweepResult> {
  const others = threadCount(threads) - 1;
  const node = globalThis.process?.getBuiltinModule?.('node:worker_threads');
  // Or else each thread would start threads of its own, without end.
  if (node?.workerData?.helpsWithSweep)
    throw new QuorateError('module: it starts a sweep as it loads. Move that to another file.');
  // A wrong `module` is refused on every machine, however many cores it has.
  const named = node && module !== undefined ? locateModule(algorithm, module) : undefined;
  const pool = new SweepThreads();
  const helpers: Options['helpers'] = (scenario) => {
    const files = others > 0 && (named ?? locateInCatalogue(algorithm));
    if (!files) return [];
    const { start, ...where } = files;
    const workerData = { ...where, scenario, helpsWithSweep: true };
    return pool.start(others, () => start({ workerData }));
  };
  return sweepWith(asAlgorithm(algorithm), { ...options, helpers }).finally(() => pool.stop());
}
