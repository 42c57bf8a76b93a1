/**
 * A register in a folder. It takes no lock, so a process that is killed or stopped holds nobody up.
 *
 * Each value is a file named by its version, and the highest is the current one. A writer prepares
 * its file and then hard-links it as the next version, which fails if that exists.
 */
import type { Register } from '../transport.js';
import { codeOf, files, tolerating, type Folder } from './folder.js';

/** Old versions stay for a while, so that a listing that races with writers still finds one. */
const VERSIONS_KEPT = 8;

/** `path` is the register's own folder within `root`. */
export function fileRegister(root: Folder, path: string): Register {
  const folder = `${root.path}/${path}`;

  function list(): string[] {
    let names: string[] = [];
    do root.prepare();
    while (!tolerating(['ENOENT'], () => (names = files().readdirSync(root.make(path)))));
    return names;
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

  function write(version: number, expected: string | undefined, value: string): boolean {
    const draft = `${folder}/${version}.${crypto.randomUUID()}`;
    try {
      // If the folder was deleted before the draft, the value has changed. If after, the draft is gone.
      files().writeFileSync(draft, value);
      root.share(draft, 'file');
      if (current().value !== expected) return false;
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
    // Nothing ever changes this file, and no copy of it can keep its time of change.
    async identity() {
      const mark = `${folder}/identity`;
      for (;;) {
        const stats = files().statSync(mark, { throwIfNoEntry: false });
        if (stats) return `${stats.ino} ${stats.ctimeMs}`;
        list();
        tolerating(['EEXIST', 'ENOENT'], () => files().writeFileSync(mark, '', { flag: 'wx' }));
      }
    },
    async compareAndSet(expected, next) {
      for (;;) {
        const { version, value } = current();
        if (value !== expected) return value;
        if (!write(version + 1, expected, next)) continue;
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
