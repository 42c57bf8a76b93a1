import type { Claim } from '../../../machines/mutex/elected-lock/claims.js';
import { QuorateError } from '../../core/index.js';
import type { Runtime } from '../runtime/runtime.js';
import { LeaseSignal } from './lease-signal.js';
import { LockQueries } from './lock-queries.js';
import { LockQueues } from './lock-queues.js';
import { LockRequest } from './lock-request.js';
import { checkRequest, notSupported } from './locks.js';
import type { LockCallback, LockOptions, LocksSnapshot } from './locks.js';

const NAMES_MAX = 10_000;

/** `patienceLeases` is how long `ifAvailable` waits for an answer. Four cover a failover. */
const LEASED = { window: { waiting: 32, all: 1000 }, patienceLeases: 4 };
/** The chart of any other mutex knows one request at a time. */
const PLAIN = { window: { waiting: 1, all: 1 }, patienceLeases: 1 };

/** Turns a node's calls of `locks.request` into events of the chart, and its grants into callbacks. */
export class LockManager {
  readonly queries: LockQueries;
  private readonly queues: LockQueues;
  private readonly leased: boolean;
  private suspended = false;
  private closed: QuorateError | undefined;
  private drained: (() => void) | undefined;

  constructor(private readonly runtime: Runtime) {
    this.leased = runtime.settings.leased;
    this.queues = new LockQueues((this.leased ? LEASED : PLAIN).window, (request) =>
      this.ask(request),
    );
    this.queries = new LockQueries(runtime, this.queues);
  }

  get isIdle(): boolean {
    return this.queues.byName.size === 0;
  }

  request(name: string, options: LockOptions, callback: LockCallback): Promise<unknown> {
    return new Promise((resolve, reject) => {
      checkRequest(name, options, callback);
      this.checkUsable(
        options.steal || options.mode === 'shared' ? 'shares or steals no lock' : '',
      );
      const { signal } = options;
      const { byName } = this.queues;
      if (byName.size >= NAMES_MAX && !byName.has(name)) {
        throw new QuorateError(`A node holds or awaits at most ${NAMES_MAX} names at once.`);
      }
      signal?.throwIfAborted();
      const request = new LockRequest(name, options, callback, resolve, reject);
      if (request.ifAvailable && this.isKnownToBeTaken(request)) return request.turnDown();
      if (signal || request.ifAvailable) this.limitWait(request, signal);
      this.queues.add(request);
      this.runtime.turn.request();
    });
  }

  async query(): Promise<LocksSnapshot> {
    this.checkUsable('keeps no record of who holds a lock');
    return this.queries.ask();
  }

  turn(): void {
    if (this.runtime.suspended) return;
    this.queues.turn();
    if (!this.queues.hasFresh) this.queries.sendDue();
    this.askForTurn();
  }

  /** The shared part of the chart has moved, or the node has been suspended or resumed. */
  refresh(): void {
    this.queries.refresh();
    if (this.suspended === this.runtime.suspended) return;
    this.suspended = this.runtime.suspended;
    for (const name of [...this.queues.byName.keys()]) this.changed(name);
    this.runtime.turn.request();
  }

  changed(name: string): void {
    const queue = this.queues.byName.get(name);
    this.queries.changed(name);
    if (!this.leased && !queue?.asked.size) {
      // A grant may have crossed the withdrawal of its request.
      const isHeld = this.runtime.instances.snapshotOf(name)?.hasTag('held');
      if (isHeld) this.runtime.dispatch(name, { type: 'release' });
    }
    if (!queue) return;
    const claims = new Map(this.claimsOf(name).map((claim) => [claim.ticket, claim]));
    for (const request of queue.asked.values()) this.follow(request, claims.get(request.ticket));
    this.queues.review(queue);
    this.askForTurn();
  }

  /** Rejects the waiters and aborts the holders. Resolves once the locks are free to move on. */
  close(reason: QuorateError): Promise<void> {
    this.closed ??= reason;
    this.queries.close(reason);
    for (const request of this.queues.all()) {
      if (request.phase === 'running') request.lease!.abort(reason.message);
      else this.withdraw(request, reason);
    }
    if (this.isIdle) return Promise.resolve();
    const { runtime } = this;
    if (this.leased) runtime.dispatch(undefined, { type: 'leave' });
    else runtime.after(runtime.settings.leaseMs, () => this.abandon(reason, 'release'));
    return new Promise((resolve) => (this.drained = resolve));
  }

  /** Ends everything now. Unless they are released, the locks stay taken until the lease is over. */
  abandon(reason: QuorateError, locks: 'release' | 'keep'): void {
    this.closed ??= reason;
    this.queries.close(reason);
    for (const request of this.queues.all()) {
      if (request.phase === 'running') request.lose('its node has stopped');
      else request.reject(reason);
      this.remove(request, locks);
    }
  }

  private checkUsable(lack: string): void {
    if (this.closed) throw this.closed;
    const { name } = this.runtime.settings.algorithm;
    if (!this.runtime.instances.hostOf('')) {
      throw new QuorateError(`"${name}" is an election, so this node has no locks.`);
    }
    if (lack && !this.leased) throw notSupported(`"${name}" ${lack}.`);
  }

  /** Where it can, the leader answers, so that callbacks come in the order of their requests. */
  private isKnownToBeTaken(request: LockRequest): boolean {
    const queue = this.queues.byName.get(request.name);
    if (!queue || !this.leased) return queue !== undefined;
    if (this.runtime.instances.context.openSession && !this.runtime.suspended) return false;
    return this.queues
      .all()
      .some((other) => other.name === request.name && other.conflictsWith(request));
  }

  private askForTurn(): void {
    if (this.queues.hasWork && !this.runtime.suspended) this.runtime.turn.request();
  }

  private ask({ name, ticket, mode, ifAvailable, steal }: LockRequest): void {
    const details = this.leased && { ticket, shared: mode === 'shared', ifAvailable, steal };
    this.runtime.dispatch(name, { type: 'acquire', ...details });
  }

  /** A plain mutex has only tags, which are read as the claim of the one request that it has. */
  private claimsOf(name: string): readonly Pick<Claim, 'ticket' | 'status' | 'token'>[] {
    const snapshot = this.runtime.instances.snapshotOf(name);
    if (this.leased) return snapshot?.context.claims ?? [];
    return [...(this.queues.byName.get(name)?.asked.values() ?? [])].map(({ ticket, phase }) => {
      const otherwise = phase === 'running' ? 'lost' : 'waiting';
      return { ticket, token: 0, status: snapshot?.hasTag('held') ? 'held' : otherwise };
    });
  }

  /** Brings a request into line with its claim. A claim that is gone has been denied. */
  private follow(request: LockRequest, claim: Pick<Claim, 'status'> | undefined): void {
    const { suspended } = this.runtime;
    if (request.phase === 'running') {
      if (claim?.status === 'revoked') return this.revoke(request);
      if (suspended) request.lose('another group is on the same channel');
      else if (claim?.status !== 'held') request.lose('its lease has ended');
    } else if (!claim) {
      this.turnDown(request);
    } else if (claim.status !== 'waiting' && request.phase === 'asked' && !suspended) {
      request.phase = 'granted';
      this.runtime.defer(() => this.enter(request));
    }
  }

  private revoke(request: LockRequest): void {
    if (!this.runtime.instances.context.hasLeft) request.loseToThief();
    else request.lose('its callback ran on for a lease after the node was asked to leave');
    this.remove(request);
  }

  private enter(request: LockRequest): void {
    const { runtime } = this;
    const catchUp = (): void => runtime.catchUp(request.name);
    catchUp();
    if (request.phase !== 'granted') return;
    const claim = this.claimsOf(request.name).find(({ ticket }) => ticket === request.ticket)!;
    if (runtime.suspended || claim.status === 'waiting') return void (request.phase = 'asked');
    if (claim.status === 'lost') return this.askAgain(request);
    request.phase = 'running';
    request.lease = new LeaseSignal(catchUp);
    request.stopWaiting?.();
    if (claim.status === 'revoked') this.revoke(request);
    void request.run(this.leased ? claim.token : runtime.stamp(), request.lease, () => {
      // A callback that blocked for longer than the lease has not been told yet.
      catchUp();
      this.remove(request);
    });
  }

  /** The lease ended between the grant and the callback. */
  private askAgain(request: LockRequest): void {
    const { name, ticket } = request;
    this.queues.takeBack(request);
    this.runtime.dispatch(name, { type: 'release', ticket });
    this.askForTurn();
  }

  private limitWait(request: LockRequest, signal: AbortSignal | undefined): void {
    const withdraw = (): void => this.withdraw(request, signal!.reason);
    const patience = this.runtime.settings.leaseMs * (this.leased ? LEASED : PLAIN).patienceLeases;
    const timeout = request.ifAvailable && setTimeout(() => this.turnDown(request), patience);
    signal?.addEventListener('abort', withdraw);
    request.stopWaiting = () => {
      if (timeout) clearTimeout(timeout);
      signal?.removeEventListener('abort', withdraw);
    };
  }

  private withdraw(request: LockRequest, reason: unknown): void {
    this.remove(request);
    request.reject(reason);
  }

  private turnDown(request: LockRequest): void {
    this.remove(request);
    request.turnDown();
  }

  private remove(request: LockRequest, lock: 'release' | 'keep' = 'release'): void {
    const { name, phase, ticket } = request;
    if (phase === 'over') return;
    request.phase = 'over';
    request.stopWaiting?.();
    this.queues.remove(request);
    if (phase !== 'queued' && lock === 'release') {
      const type = phase === 'asked' ? 'cancel' : 'release';
      this.runtime.dispatch(name, this.leased ? { type, ticket } : { type });
    }
    this.askForTurn();
    if (this.isIdle) this.drained?.();
  }
}
