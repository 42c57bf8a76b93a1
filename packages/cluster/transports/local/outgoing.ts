import { connect, type Socket } from 'node:net';
import { within } from '../../deadline.js';
import { codeOf } from '../registers/folder.js';
import { isRunning } from '../registers/threads.js';
import { OPEN_NODES, PRESENT_NODES } from '../transport.js';
import { pidOf, type Directory } from './directory.js';
import { framed } from './framing.js';

/**
 * How long the list of an open group's sockets is relied on. That of any other id holds until one
 * of its sockets closes or somebody new connects.
 */
const LISTING_MS = 250;
/** More than this is waiting for a process that does not read, so frames to it are dropped. */
const UNSENT_LENGTH_MAX = 4 * 1024 * 1024;
/** A socket that has carried nothing for between one and two of these is closed. */
export const IDLE_MS = 30_000;
const RETRY_MS = 50;
const FLUSH_MS = 250;

/** Outside Linux, a live process whose backlog is full refuses too. */
const isRefusedForGood = (error: unknown, socketName: string): boolean =>
  codeOf(error) === 'ECONNREFUSED' &&
  (process.platform === 'linux' || !isRunning(pidOf(socketName)));

/** Whether an entry leads nowhere. If only its socket's file is missing, the owner enters it again. */
export const isStale = (error: unknown, socketName: string): boolean =>
  codeOf(error) === 'ENOENT' || isRefusedForGood(error, socketName);

const isPeerTrouble = (error: unknown): boolean =>
  ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'EAGAIN'].includes(codeOf(error)!);

/** The sockets on which one connection sends, and those with which it watches others. */
export class Outgoing {
  private readonly sockets = new Map<string, { socket: Socket; used: boolean }>();
  private readonly listings = new Map<string, { names: string[]; until: number }>();
  private readonly watches = new Set<() => void>();

  constructor(
    private readonly directory: Directory,
    private readonly ownSocket: string,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** `fresh` looks the id up again, for a frame that every new listener must get. */
  send(to: string, frame: string, fresh: boolean): void {
    const now = performance.now();
    let listing = this.listings.get(to);
    if (fresh || !listing?.names.length || listing.until < now) {
      const until = to === OPEN_NODES ? now + LISTING_MS : Infinity;
      listing = { names: this.directory.socketsOf(to), until };
      this.listings.set(to, listing);
    }
    for (const name of listing.names) {
      const entry = this.sockets.get(name) ?? this.open(to, name);
      entry.used = true;
      if (entry.socket.writableLength < UNSENT_LENGTH_MAX) entry.socket.write(framed(frame));
    }
  }

  /** Somebody new is there, perhaps under an id that has been looked up before. */
  forgetListings(): void {
    this.listings.clear();
  }

  closeIdle(): void {
    this.forgetListings();
    for (const [name, entry] of this.sockets) {
      if (entry.used) {
        entry.used = false;
      } else {
        this.sockets.delete(name);
        entry.socket.destroy();
      }
    }
  }

  /**
   * The system closes a process's sockets when it ends. One that is only stopped keeps them. A file
   * that is missing proves nothing, since anyone may have deleted it.
   */
  watch(id: string, ended: () => void): () => void {
    const { directory, ownSocket } = this;
    const entered = directory.socketsOf(id);
    // Only of an id that many share can some entries be missing while others are there.
    const isComplete = entered.length > 0 && id !== PRESENT_NODES;
    const remaining = isComplete ? entered : directory.openSocketsOf(id, ownSocket);
    if (!remaining) return () => {};
    const isDead = (name: string, error: unknown, wasConnected: boolean): boolean => {
      if (!['ENOENT', 'ECONNREFUSED'].includes(codeOf(error)!)) return false;
      if (wasConnected) return true;
      const open = directory.openSocketsOf(id, ownSocket);
      return open ? !open.includes(name) : isRefusedForGood(error, name);
    };
    let socket: Socket | undefined;
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      this.watches.delete(stop);
      clearTimeout(timer);
      socket?.removeAllListeners('close').destroy();
    };
    const next = (wasConnected: boolean): void => {
      const [name] = remaining;
      if (name === undefined) return (stop(), ended());
      let [connected, error]: [boolean, unknown] = [false, undefined];
      socket = connect(this.directory.pathOf(name), () => (connected = true)).resume();
      socket.on('error', (cause) => (error = cause));
      socket.on('close', () => {
        if (connected) return next(true);
        if (!isDead(name, error, wasConnected))
          return void (timer = setTimeout(next, RETRY_MS, false));
        remaining.shift();
        next(false);
      });
    };
    this.watches.add(stop);
    if (remaining.length > 0) next(false);
    else timer = setTimeout(next, 0, false);
    return stop;
  }

  async close(): Promise<void> {
    for (const stop of this.watches) stop();
    const sockets = [...this.sockets.values()].map(({ socket }) => socket);
    const flushed = sockets.map((socket) => new Promise<void>((resolve) => socket.end(resolve)));
    await within(FLUSH_MS, Promise.all(flushed), () => {});
    for (const socket of sockets) socket.destroy();
  }

  private open(id: string, name: string): { socket: Socket; used: boolean } {
    const socket = connect(this.directory.pathOf(name)).resume();
    const entry = { socket, used: true };
    this.sockets.set(name, entry);
    socket.on('error', (error) => {
      try {
        if (!isPeerTrouble(error)) throw error;
        if (isStale(error, name)) this.directory.remove(id, name);
      } catch (cause) {
        this.fail(cause);
      }
    });
    const forget = (): void => {
      if (this.sockets.get(name) === entry) this.sockets.delete(name);
      this.listings.delete(id);
    };
    socket.on('end', forget).on('close', forget);
    return entry;
  }
}
