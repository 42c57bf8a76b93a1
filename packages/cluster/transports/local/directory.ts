/**
 * Where the connections of a channel find each other. Each listens on a socket of its own, and once
 * it does, it enters that socket's name as an empty file in the folder of its id.
 */
import { createHash, randomBytes } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  realpathSync,
  rmdirSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { QuorateError } from '../../../core/index.js';
import { fileRegister } from '../registers/files.js';
import { codeOf, tolerating, type Folder } from '../registers/folder.js';
import type { Register } from '../transport.js';
import { isOnVolume, listOpenSockets } from './open-sockets.js';

/** The longest path of a Unix socket on macOS and the BSDs. Node cuts a longer one in silence. */
const SOCKET_PATH_BYTES_MAX = 103;
const IS_WINDOWS = process.platform === 'win32';

/** Any text as a file name, also where the file system ignores case. */
const hashOf = (text: string): string =>
  createHash('sha256').update(text, 'utf16le').digest('hex').slice(0, 32);

const SOCKET_NAME = /^\d+-[\da-f]{20}$/;

export const pidOf = (socketName: string): number => parseInt(socketName);

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

const socketsIn = (folder: string): string[] =>
  namesIn(folder).filter((name) => SOCKET_NAME.test(name));

export class Directory {
  readonly register: Register;
  private readonly ids: string;
  /** Known once the folder exists. */
  private place: { realPath: string; isOnVolume: boolean } | undefined;

  constructor(
    private readonly root: Folder,
    private readonly name: string,
  ) {
    this.ids = `${root.path}/${hashOf(name)}/ids`;
    this.register = fileRegister(root, `${hashOf(name)}/register`);
  }

  prepare(): void {
    this.root.prepare();
    const { path } = this.root;
    this.place ??= { realPath: realpathSync(path), isOnVolume: isOnVolume(path) };
  }

  /** The name shows the channel and the id, so that the socket can be found without its entry. */
  newSocketName(id: string): string {
    this.prepare();
    const socketName = `${process.pid}-${this.tagOf(id)}${randomBytes(4).toString('hex')}`;
    if (Buffer.byteLength(this.pathOf(socketName)) > SOCKET_PATH_BYTES_MAX) {
      throw new QuorateError(`local: ${this.root.path} is too long a path to hold sockets.`);
    }
    return socketName;
  }

  pathOf(socketName: string): string {
    return IS_WINDOWS ? `\\\\.\\pipe\\quorate-${socketName}` : `${this.root.path}/${socketName}`;
  }

  socketsOf(id: string): string[] {
    return socketsIn(`${this.ids}/${hashOf(id)}`);
  }

  /**
   * The sockets of an id that the system knows to be open, or `undefined` if it cannot tell. A list
   * that lacks the caller's own socket is not to be trusted.
   */
  openSocketsOf(id: string, ownSocket: string): string[] | undefined {
    const list = this.place!.isOnVolume ? '' : listOpenSockets();
    if (!list.includes(ownSocket)) return undefined;
    return [...new Set(list.match(new RegExp(`\\d+-${this.tagOf(id)}[\\da-f]{8}`, 'g')))];
  }

  add(id: string, socketName: string): void {
    if (!IS_WINDOWS) this.root.share(this.pathOf(socketName), 'file');
    const folder = `${hashOf(this.name)}/ids/${hashOf(id)}`;
    const write = (): void => writeFileSync(`${this.root.make(folder)}/${socketName}`, '');
    // The last connection with this id has just removed the folder.
    while (!tolerating(['ENOENT'], write)) this.prepare();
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
      return socketsIn(folder)
        .slice(0, count)
        .map((socketName) => ({
          socketName,
          remove: () => this.removeEntry(folder, socketName),
        }));
    });
  }

  private tagOf(id: string): string {
    return hashOf(JSON.stringify([this.place!.realPath, this.name, id])).slice(0, 12);
  }

  /** In a sticky folder, another user's socket stays. */
  private removeEntry(folder: string, socketName: string): void {
    if (!IS_WINDOWS) tolerating(['ENOENT', 'EPERM'], () => unlinkSync(this.pathOf(socketName)));
    tolerating(['ENOENT'], () => unlinkSync(`${folder}/${socketName}`));
    tolerating(['ENOENT', 'ENOTEMPTY', 'EEXIST'], () => rmdirSync(folder));
  }
}
