/** Runs a user's file in Node. */
import { Console } from 'node:console';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { runInThisContext } from 'node:vm';
import { QuorateError, type Algorithm } from '../../core/index.js';
import { algorithmIn } from '../../loader/load.js';
import { runBundle, type LoadedFile, type Script } from '../../loader/run-bundle.js';
import type { SampleScript } from '../../loader/samples.js';
import { StandIns } from '../../loader/stand-ins.js';
import { bundleForNode, samplesFor } from './bundle.js';
import { inSandbox, type Sandbox } from './sandbox.js';

const WAIT_SECONDS_MAX = 10;

let isQuiet = false;

/** A check takes each step thousands of times, and what an app logs there would bury the result. */
export const muteLogs = (): void => void (isQuiet = true);

/** What a file logs goes to stderr, so that it cannot spoil the result on stdout. */
const logs = new Writable({
  write(chunk, _, done): void {
    if (!isQuiet) process.stderr.write(chunk);
    done();
  },
});

function inTime<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const message = `A top-level await did not finish in ${WAIT_SECONDS_MAX} s. It may not use the network.`;
    const timer = setTimeout(() => reject(new QuorateError(message)), WAIT_SECONDS_MAX * 1000);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** An app starts work that it never awaits. Its failures count as those of its statements do. */
async function withFailuresNoted<Result>(
  standIns: StandIns,
  work: () => Promise<Result>,
): Promise<Result> {
  const listeners = process.listeners('unhandledRejection');
  const note = (error: unknown): void => void standIns.forError('work that it started', error);
  process
    .removeAllListeners('unhandledRejection')
    .on('unhandledRejection', note)
    .on('uncaughtException', note);
  try {
    return await work();
  } finally {
    await setImmediate();
    process.off('unhandledRejection', note).off('uncaughtException', note);
    for (const listener of listeners) process.on('unhandledRejection', listener);
  }
}

/** Runs a file, wherever it lies, and keeps it from the network and from writing files. */
export async function runFile(file: string): Promise<LoadedFile> {
  const url = `${resolve(file)} (bundled)`;
  const standIns = new StandIns(url);
  const timers: NodeJS.Timeout[] = [];
  let isLoading = true;
  const sandbox: Sandbox = {
    noteTimer: (timer) => (isLoading ? timers.push(timer) : clearTimeout(timer)),
    prevented: (effect) => standIns.for(effect, 'prevented while the file loaded'),
  };
  const contain = <Result>(run: () => Result): Result => inSandbox(sandbox, run);
  const require = (path: string): unknown => contain(() => createRequire(realpathSync(file))(path));
  const runtime = { require, console: new Console(logs), process, contain };
  return withFailuresNoted(standIns, async () => {
    try {
      const bundle = await bundleForNode(file, require);
      const compiled: Script = runInThisContext(bundle.code, url);
      const script: Script = (given) => inTime(contain(() => compiled(given)));
      const samples = async (): Promise<SampleScript> =>
        runInThisContext(await samplesFor(bundle), 'samples');
      return await runBundle(bundle, { script, url, runtime, standIns, samples });
    } finally {
      isLoading = false;
      timers.forEach(clearTimeout);
    }
  });
}

/** Loads the algorithm or the machine that a user's file exports. */
export const loadAlgorithmFile = async (file: string, name?: string): Promise<Algorithm> =>
  algorithmIn(await runFile(file), name);
