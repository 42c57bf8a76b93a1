/** Node's threads share nothing that they can find by name but the file system. */
import type { Register } from '../transport.js';
import { codeOf, defaultDirectory, fileRegister, makePrivate } from './files.js';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** A register that lasts as long as this process. Those of ended processes are removed. */
export function threadRegister(name: string): Register {
  const { mkdirSync, readdirSync, rmSync } = process.getBuiltinModule('node:fs');
  const { createHash } = process.getBuiltinModule('node:crypto');
  const root = defaultDirectory();
  makePrivate(root);
  mkdirSync(`${root}/threads`, { recursive: true });
  for (const each of readdirSync(`${root}/threads`)) {
    if (!isRunning(parseInt(each)))
      rmSync(`${root}/threads/${each}`, { recursive: true, force: true });
  }
  // The start time tells this process from an earlier one with the same pid.
  const hash = createHash('sha256').update(JSON.stringify([name, performance.timeOrigin]));
  return fileRegister(root, `threads/${process.pid}/${hash.digest('hex')}`);
}
