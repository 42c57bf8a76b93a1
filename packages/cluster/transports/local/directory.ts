/**
 * Where the connections of a channel find each other. Each listens on a socket of its own, and once
 * it does, it enters that socket's name as an empty file in the folder of its id.
 */
import { createHash, randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { QuorateError } from '../../../core/index.js';
import { codeOf, fileRegister, makePrivate } from '../registers/files.js';
import type { Register } from '../transport.js';

/** The longest path of a Unix socket on macOS and the BSDs. Node cuts a longer one in silence. */
const SOCKET_PATH_BYTES_MAX = 103;
const IS_WINDOWS = process.platform === 'win32';

/** Any text as a file name, also where the file system ignores case. */
const hashOf = (text: string): string =>
  createHash('sha256').update(text, 'utf16le').digest('hex').slice(0, 32);

export const newSocketName = (): string => `${process.pid}-${randomBytes(10).toString('hex')}`;
export const pidOf = (socketName: string): number => parseInt(socketName);

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

export class Directory {
  readonly register: Register;
  private readonly ids: string;

  constructor(
    private readonly root: string,
    name: string,
  ) {
    this.ids = `${root}/${hashOf(name)}/ids`;
    this.register = fileRegister(root, `${hashOf(name)}/register`);
  }

  /** Checks that a socket of this name can be made, and that only this user could reach it. */
  prepare(socketName: string): void {
    if (Buffer.byteLength(this.pathOf(socketName)) > SOCKET_PATH_BYTES_MAX) {
      throw new QuorateError(`local: ${this.root} is too long a path to hold sockets.`);
    }
    makePrivate(this.root);
  }

  pathOf(socketName: string): string {
    return IS_WINDOWS ? `\\\\.\\pipe\\quorate-${socketName}` : `${this.root}/${socketName}`;
  }

  socketsOf(id: string): string[] {
    return namesIn(`${this.ids}/${hashOf(id)}`);
  }

  add(id: string, socketName: string): void {
    const folder = `${this.ids}/${hashOf(id)}`;
    for (;;) {
      try {
        mkdirSync(folder, { recursive: true });
        return writeFileSync(`${folder}/${socketName}`, '');
      } catch (error) {
        // The last connection with this id has just removed the folder.
        if (codeOf(error) !== 'ENOENT') throw error;
      }
    }
  }

  remove(id: string, socketName: string): void {
    this.removeEntry(`${this.ids}/${hashOf(id)}`, socketName);
  }

  /** Keeps the files young, for cleaners of /tmp. Returns false if the socket is gone already. */
  refresh(id: string, socketName: string): boolean {
    if (!IS_WINDOWS) {
      if (!existsSync(this.pathOf(socketName))) return false;
      utimesSync(this.pathOf(socketName), new Date(), new Date());
    }
    this.add(id, socketName);
    return true;
  }

  /** A few entries of any id, each with how to remove it, to look for what killed processes left. */
  sample(count: number): { socketName: string; remove(): void }[] {
    const folders = namesIn(this.ids);
    const from = Math.floor(Math.random() * Math.max(0, folders.length - count + 1));
    return folders.slice(from, from + count).flatMap((each) => {
      const folder = `${this.ids}/${each}`;
      return namesIn(folder)
        .slice(0, count)
        .map((socketName) => ({
          socketName,
          remove: () => this.removeEntry(folder, socketName),
        }));
    });
  }

  private removeEntry(folder: string, socketName: string): void {
    if (!IS_WINDOWS) rmSync(this.pathOf(socketName), { force: true });
    rmSync(`${folder}/${socketName}`, { force: true });
    try {
      rmdirSync(folder);
    } catch (error) {
      if (!['ENOENT', 'ENOTEMPTY', 'EEXIST'].includes(codeOf(error)!)) throw error;
    }
  }
}
