/** The public shape of locks, which is that of Web Locks, and the checks on what callers give. */
import { QuorateError } from '../../core/index.js';
import { NAME_LENGTH_MAX } from '../runtime/packet.js';
import { checkOptions } from '../settings.js';

export type LockMode = 'exclusive' | 'shared';

export interface Lock {
  readonly name: string;
  readonly mode: LockMode;
  /** The fencing token. It is above that of every earlier grant of this name. */
  readonly token: number;
  /** Aborts when the lock is lost, stolen or released, and when the node is asked to leave. */
  readonly signal: AbortSignal;
}

export interface LockOptions {
  /** Any number of callers may hold a lock as `shared`, while nobody holds it as `exclusive`. */
  mode?: LockMode;
  /** Withdraws the request. Once the lock is granted it has no effect. */
  signal?: AbortSignal;
  /** Calls back with `null` instead of waiting for another holder. Rejects if nobody answers. */
  ifAvailable?: boolean;
  /** Takes the lock from its holders at once, though their callbacks may still run. */
  steal?: boolean;
}

export interface LockInfo {
  readonly name: string;
  readonly mode: LockMode;
  /** The id of the node that holds or awaits the lock. */
  readonly clientId: string;
}

export interface HeldLockInfo extends LockInfo {
  readonly token: number;
  /** When the lock was granted, as `Date.now()` gives it on the holder's node or on the leader's. */
  readonly since: number;
}

export interface LocksSnapshot {
  readonly held: HeldLockInfo[];
  /** The requests for one name are in the order of its queue. */
  readonly pending: LockInfo[];
}

export type LockCallback<L = Lock | null, T = unknown> = (lock: L) => T | PromiseLike<T>;

/** Named locks in the shape of Web Locks. A lock is held until the callback has ended or thrown. */
export interface Locks {
  request<T>(name: string, callback: LockCallback<Lock, T>): Promise<T>;
  request<T>(
    name: string,
    options: LockOptions & { ifAvailable?: false },
    callback: LockCallback<Lock, T>,
  ): Promise<T>;
  request<T>(
    name: string,
    options: LockOptions,
    callback: LockCallback<Lock | null, T>,
  ): Promise<T>;
  /** Who holds and who awaits each lock, in the whole group. */
  query(): Promise<LocksSnapshot>;
}

/**
 * The lock was lost while its callback ran, so another caller may have entered. If it was stolen,
 * the error's `name` is `AbortError`, as in Web Locks.
 */
export class LockLostError extends DOMException {
  constructor(
    message: string,
    { stolen = false, cause }: { stolen?: boolean; cause?: unknown } = {},
  ) {
    super(message, stolen ? 'AbortError' : 'LockLostError');
    if (cause !== undefined) this.cause = cause;
  }
}

export const notSupported = (message: string): DOMException =>
  new DOMException(message, 'NotSupportedError');

const OPTION_TYPES = { mode: 'string', signal: 'object', ifAvailable: 'boolean', steal: 'boolean' };

/** Throws the kind of error that Web Locks throws for the same mistake. */
export function checkRequest(name: unknown, options: LockOptions, callback: unknown): void {
  if (typeof name !== 'string' || name.length > NAME_LENGTH_MAX) {
    throw new QuorateError(`A lock's name must be text of at most ${NAME_LENGTH_MAX} characters.`);
  }
  if (typeof callback !== 'function' || typeof options !== 'object') {
    throw new TypeError('locks.request takes a name, options if you have any, and a callback.');
  }
  const { mode = 'exclusive', signal, ifAvailable, steal } = options;
  if (mode !== 'exclusive' && mode !== 'shared') {
    throw new TypeError('locks.request: "mode" must be "exclusive" or "shared".');
  }
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function') {
    throw new TypeError('locks.request: "signal" must be an AbortSignal.');
  }
  checkOptions('locks.request', options, OPTION_TYPES);
  if (steal && (ifAvailable || signal || mode === 'shared')) {
    throw notSupported(
      'locks.request: "steal" goes with no "ifAvailable", "signal" or shared mode.',
    );
  }
}
