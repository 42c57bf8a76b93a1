import { QuorateError, type Message } from '../../core/index.js';
import { LeaseSignal } from './lease-signal.js';
import { NAME_LENGTH_MAX } from '../runtime/packet.js';
import { quote } from '../problems.js';
import type { Runtime } from '../runtime/runtime.js';
import { checkOptions } from '../settings.js';

export interface Lock {
  readonly name: string;
  /** The fencing token. It is above that of every earlier grant. */
  readonly token: number;
  /** Aborts when the lock is lost. */
  readonly signal: AbortSignal;
}

export interface LockOptions {
  /** Withdraws the request. Once the lock is granted it has no effect. */
  signal?: AbortSignal;
  /** Calls back with `null` instead of waiting for another holder. */
  ifAvailable?: boolean;
  /** As in Web Locks. There are no shared locks. */
  mode?: 'exclusive';
}

type Holder<L, T> = (lock: L) => T | PromiseLike<T>;

/** Named locks in the shape of Web Locks. A lock is held until the callback has ended or thrown. */
export interface Locks {
  request<T>(name: string, callback: Holder<Lock, T>): Promise<T>;
  request<T>(
    name: string,
    options: LockOptions & { ifAvailable?: false },
    callback: Holder<Lock, T>,
  ): Promise<T>;
  request<T>(name: string, options: LockOptions, callback: Holder<Lock | null, T>): Promise<T>;
}

interface Request {
  readonly name: string;
  readonly ifAvailable: boolean;
  readonly callback: Holder<Lock | null, unknown>;
  readonly resolve: (value: unknown) => void;
  readonly reject: (reason: unknown) => void;
  /** Only the first request for a name gets further than `queued`. */
  phase: 'queued' | 'asked' | 'granted' | 'running' | 'over';
  lease?: LeaseSignal;
  stopWaiting?: () => void;
}

const NAMES_MAX = 10_000;
/** So that a burst of requests leaves the event loop time for heartbeats. */
const ASKS_PER_TURN = 32;
/** How long `ifAvailable` waits for an answer. With leases, that covers a start or a failover. */
const PATIENCE_LEASES = { leased: 4, other: 1 };
const OPTION_TYPES = { signal: 'object', ifAvailable: 'boolean', mode: 'string' };

const ACQUIRE: Message = { type: 'acquire' };
const TRY: Message = { type: 'acquire', ifAvailable: true };
const RELEASE: Message = { type: 'release' };
const CANCEL: Message = { type: 'cancel' };

function checkRequest(name: unknown, options: LockOptions, callback: unknown): void {
  if (typeof name !== 'string' || name.length > NAME_LENGTH_MAX) {
    throw new QuorateError(`A lock's name must be text of at most ${NAME_LENGTH_MAX} characters.`);
  }
  if (typeof callback !== 'function' || typeof options !== 'object' || options === null) {
    throw new QuorateError('locks.request takes a name, options if you have any, and a callback.');
  }
  checkOptions('locks.request', options, OPTION_TYPES);
  if ((options.mode ?? 'exclusive') !== 'exclusive') {
    throw new QuorateError('locks.request: the only mode is "exclusive".');
  }
  if (options.signal && typeof options.signal.throwIfAborted !== 'function') {
    throw new QuorateError('locks.request: "signal" must be an AbortSignal.');
  }
}

/** Queues a node's callers, and puts one request per name at a time to the chart. */
export class LockManager {
  private readonly queues = new Map<string, Set<Request>>();
  /** Names whose first request has yet to be put. */
  private readonly due = new Set<string>();
  private closed: QuorateError | undefined;

  constructor(private readonly runtime: Runtime) {}

  request(name: string, options: LockOptions, callback: Request['callback']): Promise<unknown> {
    return new Promise((resolve, reject) => {
      checkRequest(name, options, callback);
      this.checkRoom(name);
      const { signal, ifAvailable = false } = options;
      signal?.throwIfAborted();
      const request: Request = { name, ifAvailable, callback, resolve, reject, phase: 'queued' };
      const queue = this.queues.get(name);
      if (queue && ifAvailable) return this.turnDown(request);
      if (signal || ifAvailable) this.limitWait(request, signal);
      if (queue) queue.add(request);
      else this.queues.set(name, new Set([request]));
      if (!queue) this.schedule(name);
    });
  }

  /**
   * Requests are put in a turn of their own. Otherwise the coordinator's callers, whose requests
   * need no network, could take a lock over and over before anyone else is heard.
   */
  turn(): void {
    let asked = 0;
    for (const name of this.due) {
      if (asked++ === ASKS_PER_TURN) return this.runtime.turn.request();
      this.due.delete(name);
      const request = this.first(name);
      if (request?.phase !== 'queued') continue;
      request.phase = 'asked';
      this.runtime.dispatch(name, request.ifAvailable ? TRY : ACQUIRE);
    }
  }

  changed(name: string): void {
    const request = this.first(name);
    const { instances, settings } = this.runtime;
    const snapshot = instances.snapshotOf(name);
    const held = snapshot?.hasTag('held');
    if (!request || request.phase === 'queued') {
      // A grant has crossed the withdrawal of its request.
      if (held) this.runtime.dispatch(name, RELEASE);
    } else if (held) {
      if (request.phase !== 'asked') return;
      request.phase = 'granted';
      this.runtime.defer(() => this.enter(request));
    } else if (request.phase === 'running') {
      request.lease!.abort(`The lock ${quote(name)} is lost: its lease has ended.`);
    } else if (settings.leased && !snapshot?.hasTag('wanting')) {
      // It was denied, or lost before the callback could start.
      request.phase = 'queued';
      if (request.ifAvailable) this.turnDown(request);
      else this.schedule(name);
    }
  }

  /** Aborts the holders and rejects everyone else, now and from now on. */
  close(reason: QuorateError): void {
    this.closed = reason;
    for (const request of [...this.queues.values()].flatMap((queue) => [...queue])) {
      if (request.phase === 'running') request.lease!.abort(reason.message);
      else request.reject(reason);
      this.remove(request);
    }
  }

  private checkRoom(name: string): void {
    if (this.closed) throw this.closed;
    if (!this.runtime.instances.hostOf(name)) {
      const { algorithm } = this.runtime.settings;
      throw new QuorateError(`"${algorithm.name}" is an election, so this node has no locks.`);
    }
    if (this.queues.size >= NAMES_MAX && !this.queues.has(name)) {
      throw new QuorateError(`A node holds or awaits at most ${NAMES_MAX} names at once.`);
    }
  }

  private first(name: string): Request | undefined {
    return this.queues.get(name)?.values().next().value;
  }

  private schedule(name: string): void {
    this.due.add(name);
    this.runtime.turn.request();
  }

  private limitWait(request: Request, signal: AbortSignal | undefined): void {
    const { leased, leaseMs } = this.runtime.settings;
    const withdraw = (): void => {
      this.remove(request);
      request.reject(signal!.reason);
    };
    const patience = leaseMs * PATIENCE_LEASES[leased ? 'leased' : 'other'];
    const timeout = request.ifAvailable && setTimeout(() => this.turnDown(request), patience);
    signal?.addEventListener('abort', withdraw);
    request.stopWaiting = () => {
      if (timeout) clearTimeout(timeout);
      signal?.removeEventListener('abort', withdraw);
    };
  }

  private turnDown(request: Request): void {
    this.remove(request);
    request.resolve(Promise.resolve(null).then(request.callback));
  }

  private async enter(request: Request): Promise<void> {
    const { runtime } = this;
    const { name, callback } = request;
    const catchUp = (): void => runtime.catchUp(name);
    catchUp();
    if (request.phase !== 'granted') return;
    const lease = (request.lease = new LeaseSignal(catchUp));
    request.phase = 'running';
    request.stopWaiting?.();
    const { context } = runtime.instances.snapshotOf(name)!;
    const token: number = runtime.settings.leased ? context.token : runtime.stamp();
    try {
      request.resolve(
        await callback({
          name,
          token,
          get signal() {
            return lease.signal;
          },
        }),
      );
    } catch (error) {
      request.reject(error);
    }
    this.remove(request);
  }

  private remove(request: Request): void {
    const { name, phase } = request;
    const queue = this.queues.get(name);
    request.phase = 'over';
    request.stopWaiting?.();
    if (!queue?.delete(request)) return;
    if (queue.size === 0) this.queues.delete(name);
    else if (!this.closed) this.schedule(name);
    if (phase !== 'queued') this.runtime.dispatch(name, phase === 'asked' ? CANCEL : RELEASE);
  }
}
