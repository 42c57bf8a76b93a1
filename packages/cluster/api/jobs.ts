import { messageOf, QuorateError } from '../../core/index.js';
import { OpenGroup } from '../group/open-group.js';
import { quote } from '../problems.js';
import type { Runtime } from '../runtime/runtime.js';
import { LeaseSignal } from './lease-signal.js';
import { LockLostError, type Lock, type Locks } from './locks.js';

export interface JobRun {
  /** Aborts when the job is stopped, when its node leaves, and when another node may start it. */
  readonly signal: AbortSignal;
  /** A fencing token, which is above that of every earlier run of the job. */
  readonly token: number;
}

export type Job = (run: JobRun) => unknown;

/** The register holds every name, and must fit a frame. */
const LIMITS = { nameLength: 100, names: 256 };
/** A steady timer stands still while a machine sleeps, so a long wait is taken in parts. */
const SLEEP_MS_MAX = 60_000;

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : Math.min(ms, SLEEP_MS_MAX));
    signal.addEventListener('abort', wake);
  });
}

/**
 * One job on one node. The register keeps the job's last start, and a run begins only after a
 * compare-and-set has moved that on by a period or more. A lock keeps the runs apart.
 */
class ScheduledJob {
  readonly stop = new AbortController();

  constructor(
    private readonly runtime: Runtime,
    private readonly group: OpenGroup,
    private readonly locks: Locks,
    private readonly name: string,
    private readonly periodMs: number,
    private readonly job: Job,
  ) {}

  async loop(): Promise<void> {
    const { signal } = this.stop;
    const retryMs = Math.min(this.periodMs, this.runtime.settings.leaseMs) / 4;
    while (!signal.aborted) {
      try {
        const waitMs = this.waitMs((await this.group.update(() => undefined)).jobs);
        if (waitMs > 0) await sleep(waitMs, signal);
        else if (!(await this.tryLock())) await sleep(retryMs, signal);
      } catch (cause) {
        if (signal.aborted || cause instanceof LockLostError) continue;
        this.report('long-wait', 'is late', cause);
        await sleep(retryMs, signal);
      }
    }
  }

  private waitMs(starts: Record<string, number> = {}): number {
    if (Object.hasOwn(starts, this.name))
      return starts[this.name] + this.periodMs - this.group.now();
    if (Object.keys(starts).length < LIMITS.names) return 0;
    throw new QuorateError(`A group has at most ${LIMITS.names} names of jobs.`);
  }

  private tryLock(): Promise<boolean> {
    const options = { ifAvailable: true, signal: this.stop.signal };
    return this.locks.request(`quorate:every:${this.name}`, options, async (lock) => {
      if (lock) await this.runIfDue(lock);
      return lock !== null;
    });
  }

  private async runIfDue(lock: Lock): Promise<void> {
    const { group, name, stop } = this;
    const run = new LeaseSignal(() => lock.signal.aborted);
    const hasEnded = (): boolean => lock.signal.aborted || stop.signal.aborted;
    let claimedAt: number | undefined;
    await group.update((stored) => {
      claimedAt = hasEnded() || this.waitMs(stored.jobs) > 0 ? undefined : group.now();
      return claimedAt === undefined
        ? undefined
        : { ...stored, jobs: { ...stored.jobs, [name]: claimedAt } };
    });
    if (claimedAt === undefined || hasEnded()) return;
    const startedAt = group.now();
    // The next period counts from the real start, however long the register took to answer.
    const noting = group.update((stored) =>
      stored.jobs![name] < startedAt
        ? { ...stored, jobs: { ...stored.jobs, [name]: startedAt } }
        : undefined,
    );
    const noted = noting.catch(() => {});
    const abort = (): void => run.abort(lock.signal.reason?.message ?? 'The job was stopped.');
    lock.signal.addEventListener('abort', abort);
    stop.signal.addEventListener('abort', abort);
    try {
      await this.job({ signal: run.signal, token: lock.token });
    } catch (cause) {
      if (!run.signal.aborted) this.report('callback', 'failed', cause);
    }
    stop.signal.removeEventListener('abort', abort);
    await noted;
  }

  private report(kind: 'callback' | 'long-wait', what: string, cause: unknown): void {
    const message = `The job ${quote(this.name)} ${what}: ${messageOf(cause)}`;
    this.runtime.report({ kind, message, cause });
  }
}

/** A node's calls of `every`. */
export class Jobs {
  private readonly jobs = new Map<string, ScheduledJob>();
  private closed: QuorateError | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly locks: Locks,
  ) {}

  every(name: string, periodMs: number, job: Job): () => void {
    const { runtime, jobs } = this;
    const { group, settings } = runtime;
    if (this.closed) throw this.closed;
    if (typeof name !== 'string' || name.length > LIMITS.nameLength || typeof job !== 'function') {
      const wanted = `a name of at most ${LIMITS.nameLength} characters`;
      throw new QuorateError(`every takes ${wanted}, a period in milliseconds and a function.`);
    }
    if (!(Number.isFinite(periodMs) && periodMs >= 1)) {
      throw new QuorateError(`every: the period must be 1 ms or more, not ${String(periodMs)}.`);
    }
    if (!(group instanceof OpenGroup) || !settings.algorithm.leases?.locks) {
      throw new QuorateError(
        'every needs a lock, and a register for the time of the last run. Join without "members" and "algorithm".',
      );
    }
    if (jobs.has(name)) throw new QuorateError(`This node has the job ${quote(name)} already.`);
    const scheduled = new ScheduledJob(runtime, group, this.locks, name, periodMs, job);
    jobs.set(name, scheduled);
    void scheduled.loop();
    return () => {
      scheduled.stop.abort();
      if (jobs.get(name) === scheduled) jobs.delete(name);
    };
  }

  close(reason: QuorateError): void {
    this.closed = reason;
    for (const { stop } of this.jobs.values()) stop.abort();
  }
}
