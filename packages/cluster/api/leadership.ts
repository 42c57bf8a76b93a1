import { messageOf, QuorateError, successorOf } from '../../core/index.js';
import { LeaseSignal } from './lease-signal.js';
import type { Runtime } from '../runtime/runtime.js';

export interface Leadership {
  /** It is above the term of every earlier leader, so it serves as a fencing token. */
  readonly term: number;
  /** Aborts when the leadership ends, or the node is asked to resign or to leave. */
  readonly signal: AbortSignal;
}

export type LeaderTask = (leadership: Leadership) => unknown;

/** One term in which this node leads. */
interface Tenure {
  readonly term: number;
  /** The signal of each task that was started in it. */
  readonly leases: Map<object, LeaseSignal>;
  /** How many of those tasks have yet to end. */
  running: number;
  resigning: boolean;
}

/** Runs the application's tasks whenever this node leads. */
export class LeadershipManager {
  private tenure: Tenure | undefined;
  private readonly tasks = new Set<{ readonly task: LeaderTask }>();
  private suspended = false;
  private closed: QuorateError | undefined;
  private steppedDown: (() => void) | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** No task is running in a term that this node still has. */
  get isIdle(): boolean {
    return !this.tenure?.running;
  }

  whileLeader(task: LeaderTask): () => void {
    this.checkUsable();
    if (typeof task !== 'function') throw new QuorateError('whileLeader takes a function.');
    const entry = { task };
    this.tasks.add(entry);
    this.begin(entry);
    return () => {
      this.tasks.delete(entry);
      this.tenure?.leases.get(entry)?.abort('The task was stopped.');
      this.tenure?.leases.delete(entry);
    };
  }

  /** Runs work that never throws if this node leads now, and otherwise calls `decline`. */
  runOnce(work: (leadership: Leadership) => Promise<void>, decline: () => void): void {
    this.start(this, work, decline);
  }

  resign(): void {
    if (this.closed) return;
    this.checkUsable();
    if (!this.handles('resign')) {
      throw new QuorateError(`"${this.runtime.settings.algorithm.name}" has no way to resign.`);
    }
    // A chart of the user's own decides what `resign` means to a node that does not lead.
    if (!this.tenure && !this.runtime.settings.leased)
      this.runtime.dispatch(undefined, { type: 'resign' });
    else this.drain('This node is resigning.');
  }

  /** Hands the lead on without waiting for the tasks, for a node that is about to be frozen. */
  resignNow(): void {
    if (!this.tenure) return;
    if (!this.handles('resign')) return this.end('This node no longer leads.');
    const { runtime } = this;
    const { input, leased, members } = runtime.settings;
    const absent = runtime.mesh.unreachable().map((name) => members.indexOf(name) + 1);
    const details = leased && { successor: successorOf(input, absent) };
    runtime.dispatch(undefined, { type: 'resign', ...details });
  }

  changed(): void {
    const { instances, settings, suspended } = this.runtime;
    const known = this.tenure?.term;
    let term: number | undefined;
    if (instances.sharedSnapshot?.hasTag('coordinator')) {
      term = settings.leased ? Number(instances.context.term) : (known ?? this.runtime.stamp());
    }
    // The chart drains by itself when a node that is more willing to lead has turned up.
    if (term === known && instances.context.drainBeats) this.drain('Another node is to lead.');
    if (term === known && suspended === this.suspended) return;
    this.suspended = suspended;
    if (term === known) this.abortTasks('Another group is on the same channel.');
    else this.end('This node no longer leads.');
    if (term === undefined || this.closed) return;
    this.tenure ??= { term, leases: new Map(), running: 0, resigning: false };
    for (const entry of [...this.tasks]) this.begin(entry);
  }

  /** Aborts the tasks and stands for no more elections. Resolves once this node does not lead. */
  close(reason: QuorateError): Promise<void> {
    this.closed = reason;
    this.tasks.clear();
    if (this.handles('abstain')) this.runtime.dispatch(undefined, { type: 'abstain' });
    this.drain(reason.message);
    return new Promise((resolve) => (this.tenure ? (this.steppedDown = resolve) : resolve()));
  }

  /** Ends everything now, and tells the chart nothing. */
  abandon(reason: QuorateError): void {
    this.closed ??= reason;
    this.tasks.clear();
    this.end(reason.message);
  }

  private handles(type: string): boolean {
    return this.runtime.instances.hostOf(undefined)?.handles(type) ?? false;
  }

  checkUsable(): void {
    if (this.closed) throw this.closed;
    if (this.runtime.instances.hostOf(undefined)) return;
    const { name } = this.runtime.settings.algorithm;
    throw new QuorateError(`"${name}" holds no election, so this node has no leader.`);
  }

  /** Aborts the tasks, and resigns once they have ended or a lease has passed. */
  private drain(why: string): void {
    const { tenure, runtime } = this;
    if (!tenure || tenure.resigning) return;
    tenure.resigning = true;
    this.abortTasks(why);
    if (tenure.running === 0) this.resignFrom(tenure);
    else if (this.handles('drain')) runtime.dispatch(undefined, { type: 'drain' });
    else runtime.after(runtime.settings.leaseMs, () => this.resignFrom(tenure));
  }

  private resignFrom(tenure: Tenure): void {
    if (tenure === this.tenure) this.resignNow();
  }

  private abortTasks(why: string, tenure = this.tenure): void {
    for (const lease of tenure?.leases.values() ?? []) lease.abort(why);
  }

  private end(why: string): void {
    const { tenure } = this;
    this.tenure = undefined;
    this.abortTasks(why, tenure);
    this.steppedDown?.();
  }

  private begin(entry: { readonly task: LeaderTask }): void {
    this.start(entry, async (leadership, lease) => {
      try {
        await entry.task(leadership);
      } catch (cause) {
        if (!leadership.signal.aborted) this.resignAfterFailure(lease, cause);
      }
    });
  }

  /** Runs work that a resignation waits for, with the signal that is kept under `key`. */
  private start(
    key: object,
    work: (leadership: Leadership, lease: LeaseSignal) => Promise<void>,
    decline?: () => void,
  ): void {
    const { runtime, tenure } = this;
    if (!tenure || tenure.resigning || runtime.suspended) return decline?.();
    const known = tenure.leases.get(key);
    const lease = known && !known.aborted ? known : new LeaseSignal(runtime.catchUp);
    tenure.leases.set(key, lease);
    runtime.defer(async () => {
      const { signal } = lease;
      if (signal.aborted) return decline?.();
      tenure.running++;
      await work({ term: tenure.term, signal }, lease);
      if (--tenure.running === 0 && tenure.resigning) this.resignFrom(tenure);
    });
  }

  /** Lets another node try, after a pause that keeps a task which fails everywhere from spinning. */
  private resignAfterFailure(lease: LeaseSignal, cause: unknown): void {
    const { runtime } = this;
    const message = `The leader's task failed: ${messageOf(cause)}`;
    runtime.report({ kind: 'callback', message, cause });
    if (!this.handles('resign')) return;
    runtime.after(runtime.settings.leaseMs, () => lease.aborted || this.resign());
  }
}
