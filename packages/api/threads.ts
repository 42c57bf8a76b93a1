/** How many threads a search gets, and how the library starts them in Node. */
import { QuorateError } from '../core/index.js';

type WorkerThreads = typeof import('node:worker_threads');
type WorkerOptions = import('node:worker_threads').WorkerOptions;

export const THREADS_MAX = 256;
/** In a check, every thread has a queue to every other. */
export const CHECK_THREADS_MAX = 64;

/** How many threads to use, with the caller's own. It is 1 where there is no Node. */
export function threadCount(threads: number | undefined, max = THREADS_MAX): number {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= max))
    throw new QuorateError(`threads: expected a whole number from 1 to ${max}.`);
  const os = globalThis.process?.getBuiltinModule?.('node:os');
  return os ? (threads ?? Math.min(max, os.availableParallelism())) : 1;
}

/** Finds modules as a file would. By default that is the program's main file. */
export function requireFrom(file?: string): NodeJS.Require {
  const { resolve } = process.getBuiltinModule('node:path');
  return process
    .getBuiltinModule('node:module')
    .createRequire(file || resolve(process.argv[1] ?? 'index.js'));
}

/** Starts the threads of a function. Their code must be of the very copy of the package that is running. */
export function threadStarter(
  require: NodeJS.Require,
  name: 'check' | 'sweep',
  running: unknown,
): (options: WorkerOptions) => InstanceType<WorkerThreads['Worker']> {
  const { join } = process.getBuiltinModule('node:path');
  const { pathToFileURL } = process.getBuiltinModule('node:url');
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  if (require('quorate')[name] !== running) throw new Error('it finds another copy of quorate');
  const { href } = pathToFileURL(join(require.resolve('quorate'), `../${name}-worker.js`));
  // A thread inherits Node's flags, and under --input-type it could not start from a file.
  return (options) => new Worker(`import(${JSON.stringify(href)})`, { ...options, eval: true });
}
