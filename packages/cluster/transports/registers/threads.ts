/** Threads share nothing that they can find by name but the file system. */
import type { Register } from '../transport.js';
import { fileRegister } from './files.js';
import { codeOf, files, Folder, tolerating } from './folder.js';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Tells this process from an earlier one with the same pid. Bun's workers differ in `timeOrigin`. */
function startTime(): string {
  if (process.platform !== 'linux') return '';
  return files().readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ')[19];
}

/** Each thread that uses a register keeps one file open beside it, for as long as it runs. */
let anchor: number | undefined;

/** Linux lists the open files of all threads. Elsewhere a thread knows only its own. */
function isDeletedInUse(path: string): boolean {
  const { fstatSync, readdirSync, readlinkSync } = files();
  if (process.platform !== 'linux') return fstatSync(anchor!).nlink === 0;
  return readdirSync('/proc/self/fd').some((descriptor) => {
    let target = '';
    tolerating(['ENOENT'], () => (target = readlinkSync(`/proc/self/fd/${descriptor}`)));
    return target.endsWith(`${path} (deleted)`);
  });
}

/** A register that lasts as long as this process. Those of ended processes are removed. */
export function threadRegister(name: string): Register {
  const { fstatSync, openSync, readdirSync, rmSync } = files();
  const { createHash } = process.getBuiltinModule('node:crypto');
  const root = new Folder();
  root.prepare();
  const threads = root.make('threads');
  for (const each of readdirSync(threads)) {
    if (!isRunning(parseInt(each))) rmSync(`${threads}/${each}`, { recursive: true, force: true });
  }
  const own = `threads/${process.pid}`;
  if (anchor === undefined || fstatSync(anchor).nlink === 0) {
    anchor = openSync(`${root.make(own)}/anchor`, 'a');
  }
  const hash = createHash('sha256').update(JSON.stringify([name, startTime()]));
  return {
    ...fileRegister(root, `${own}/${hash.digest('hex')}`),
    isNew: async () => !isDeletedInUse(`${own}/anchor`),
  };
}
