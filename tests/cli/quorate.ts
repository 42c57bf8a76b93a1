/** Runs the built command, as a user does. */
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/packages/cli/main.js', import.meta.url));

/** A command line is split at its spaces. Give a list to keep them. */
type Words = string | string[];
const split = (words: Words) => (Array.isArray(words) ? words : words.split(' ').filter(Boolean));

export function quorate(words: Words, { cwd }: { cwd?: string } = {}) {
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [MAIN, ...split(words)], {
    cwd,
    encoding: 'utf8',
    timeout: 55_000,
    maxBuffer: 2 ** 28,
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** The value that the command prints with `--json`. */
export function quorateJson(words: Words, options: { cwd?: string } = {}) {
  const { stdout, stderr } = quorate([...split(words), '--json'], options);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** The same for many commands, with one on each core at a time. */
export async function quorateJsonAll(commands: Words[]) {
  const values: unknown[] = [];
  const waiting = commands.entries();
  async function work() {
    for (const [nth, words] of waiting) {
      const text = await new Promise<string>((resolve, reject) => {
        const args = [MAIN, ...split(words), '--json'];
        execFile(process.execPath, args, { maxBuffer: 2 ** 28 }, (error, stdout) =>
          stdout ? resolve(stdout) : reject(error),
        );
      });
      values[nth] = JSON.parse(text);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return values;
}

/** Starts a command that serves a page, and waits until it prints its address. */
export async function quorateServing(words: Words, { cwd }: { cwd?: string } = {}) {
  const child = spawn(process.execPath, [MAIN, ...split(words)], { cwd });
  const closed = once(child, 'close');
  const output = { stdout: '', stderr: '' };
  const url = await new Promise<string>((resolve, reject) => {
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
        const address = /(http:\/\/127\.0\.0\.1:\d+\S*)\s/.exec(output[name]);
        if (address) resolve(address[1]);
      });
    }
    closed.then(() => reject(new Error(`It ended without an address. ${output.stderr}`)), reject);
  });
  /** Sends Ctrl-C, and gives the exit status. */
  const stop = async () => (child.kill('SIGINT'), (await closed)[0] as number | null);
  return { url, output, stop };
}

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder, outside any project, with these files in it. It goes when the tests end. */
export function folderWith(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-'));
  folders.push(folder);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
