/**
 * A register in a folder. It takes no lock, so a process that is killed or stopped holds nobody up.
 *
 * Each value is a file named by its version, and the highest is the current one. A writer prepares
 * its file and then hard-links it as the next version, which fails if that exists.
 */
import { QuorateError } from '../../../core/index.js';
import type { Register } from '../transport.js';

/** Old versions stay for a while, so that a listing that races with writers still finds one. */
const VERSIONS_KEPT = 8;

/** Loaded on use, since `broadcastChannel` also runs in browsers. */
const files = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');

export const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

/** It ignores TMPDIR, or processes that differ in it would form two groups. */
export function defaultDirectory(): string {
  const user = process.getuid?.();
  if (user !== undefined) return `/tmp/quorate-${user}`;
  return `${process.getBuiltinModule('node:os').tmpdir()}/quorate`;
}

/** Creates a folder that only this user can enter, or checks that the existing one is such. */
export function makePrivate(directory: string): void {
  files().mkdirSync(directory, { recursive: true, mode: 0o700 });
  const stats = files().lstatSync(directory);
  const user = process.getuid?.();
  if (user === undefined || (stats.uid === user && stats.isDirectory() && !(stats.mode & 0o077)))
    return;
  throw new QuorateError(
    `${directory} must be a folder, not a link, that this user owns and nobody else can use (mode 700).`,
  );
}

/** `root` is the private folder, and `path` is the register's own within it. */
export function fileRegister(root: string, path: string): Register {
  const folder = `${root}/${path}`;

  function list(): string[] {
    makePrivate(root);
    files().mkdirSync(folder, { recursive: true });
    return files().readdirSync(folder);
  }

  const highest = (names: string[]): number =>
    Math.max(0, ...names.filter((name) => /^\d+$/.test(name)).map(Number));

  function current(): { version: number; value: string | undefined } {
    for (;;) {
      const version = highest(list());
      try {
        const value = version ? files().readFileSync(`${folder}/${version}`, 'utf8') : undefined;
        return { version, value };
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
      }
    }
  }

  function write(version: number, value: string): boolean {
    const draft = `${folder}/${version}.${crypto.randomUUID()}`;
    try {
      files().writeFileSync(draft, value);
      files().linkSync(draft, `${folder}/${version}`);
    } catch (error) {
      if (codeOf(error) === 'EEXIST' || codeOf(error) === 'ENOENT') return false;
      throw error;
    } finally {
      files().rmSync(draft, { force: true });
    }
    return true;
  }

  return {
    read: async () => current().value,
    async compareAndSet(expected, next) {
      for (;;) {
        const { version, value } = current();
        if (value !== expected) return value;
        if (!write(version + 1, next)) continue;
        const names = list();
        // A writer that was paused can recreate a version that has since been removed.
        if (highest(names) > version + VERSIONS_KEPT) return current().value;
        for (const name of names.filter((each) => parseInt(each) <= version - VERSIONS_KEPT)) {
          files().rmSync(`${folder}/${name}`, { force: true });
        }
        return next;
      }
    },
  };
}
