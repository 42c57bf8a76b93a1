import { messageOf, QuorateError } from '../../core/index.js';
import { LeaseSignal } from './lease-signal.js';
import type { Runtime } from '../runtime/runtime.js';

export interface Leadership {
  /** It is above the term of every earlier leader, so it serves as a fencing token. */
  readonly term: number;
  /** Aborts when the leadership ends. */
  readonly signal: AbortSignal;
}

export type LeaderTask = (leadership: Leadership) => unknown;

interface LeaderTaskRun {
  readonly task: LeaderTask;
  /** Present while this node leads. */
  lease?: LeaseSignal;
}

/** Runs the application's tasks whenever this node leads. */
export class LeadershipManager {
  /** The term in which this node leads, if it does. */
  private term: number | undefined;
  private readonly runs = new Set<LeaderTaskRun>();
  private closed: QuorateError | undefined;

  constructor(private readonly runtime: Runtime) {}

  whileLeader(task: LeaderTask): () => void {
    this.checkUsable();
    if (typeof task !== 'function') throw new QuorateError('whileLeader takes a function.');
    const run: LeaderTaskRun = { task };
    this.runs.add(run);
    if (this.term !== undefined) this.begin(run, this.term);
    return () => {
      this.runs.delete(run);
      run.lease?.abort('The task was stopped.');
    };
  }

  resign(): void {
    if (this.closed) return;
    this.checkUsable();
    if (!this.canResign) {
      throw new QuorateError(`"${this.runtime.settings.algorithm.name}" has no way to resign.`);
    }
    this.runtime.dispatch(undefined, { type: 'resign' });
  }

  get canResign(): boolean {
    return this.runtime.instances.hostOf(undefined)?.handles('resign') ?? false;
  }

  changed(): void {
    const { instances, settings } = this.runtime;
    let term: number | undefined;
    if (!this.closed && instances.sharedSnapshot?.hasTag('coordinator')) {
      term = settings.leased ? Number(instances.context.term) : (this.term ?? this.runtime.stamp());
    }
    if (term === this.term) return;
    this.end('This node no longer leads.');
    this.term = term;
    if (term !== undefined) for (const run of this.runs) this.begin(run, term);
  }

  close(reason: QuorateError): void {
    this.closed = reason;
    this.end(reason.message);
    this.runs.clear();
  }

  private checkUsable(): void {
    if (this.closed) throw this.closed;
    if (this.runtime.instances.sharedSnapshot) return;
    const { name } = this.runtime.settings.algorithm;
    throw new QuorateError(`"${name}" holds no election, so this node has no leader.`);
  }

  private end(why: string): void {
    this.term = undefined;
    for (const { lease } of this.runs) lease?.abort(why);
  }

  private begin(run: LeaderTaskRun, term: number): void {
    const { runtime } = this;
    const lease = (run.lease = new LeaseSignal(runtime.catchUp));
    runtime.defer(async () => {
      const { signal } = lease;
      try {
        if (!signal.aborted) await run.task({ term, signal });
      } catch (cause) {
        if (!signal.aborted) this.resignAfterFailure(lease, cause);
      }
    });
  }

  /** Lets another node try, after a pause that keeps a task which fails everywhere from spinning. */
  private resignAfterFailure(lease: LeaseSignal, cause: unknown): void {
    const { report, timers, settings } = this.runtime;
    report({ kind: 'callback', message: `The leader's task failed: ${messageOf(cause)}`, cause });
    if (this.canResign) timers.arm(settings.leaseMs, 'wait', () => lease.aborted || this.resign());
  }
}
