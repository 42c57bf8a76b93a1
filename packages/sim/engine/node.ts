import type { Id, Operation, ProcessView } from '../../core/index.js';
import type { Process } from '../../semantics/index.js';
import type { Alarm, Errand, Notice, Pending } from './pending.js';

export type Status = 'up' | 'paused' | 'crashed';

/** One process of a run: its machines, its application, and what is pending at it. */
export class Node {
  status: Status = 'crashed';
  /** One instance of the machine for each section. */
  instances: Process[] = [];
  /** In the order of arming. */
  alarms: Alarm[] = [];
  /** Nothing else happens at a process until its draws are answered. */
  draws: Notice[] = [];
  /** It gets no message until it has had `ready`. */
  ready: Notice | undefined;
  errand: Errand | undefined;
  /** What fell due during a pause. */
  parked: Pending[] = [];
  suspects: Set<number> | undefined;
  /** The failure detector's next word on each other process. */
  detections: Map<number, Notice> | undefined;
  clockRate = 1;
  private jobsDone = 0;

  constructor(
    readonly index: number,
    readonly id: Id,
    private jobs: readonly Operation[],
  ) {}

  get job(): Operation | undefined {
    return this.jobs[this.jobsDone];
  }

  finishJob(): void {
    this.jobsDone++;
  }

  /** Puts jobs ahead of the rest. */
  insertJobs(jobs: readonly Operation[]): void {
    this.jobs = [...jobs, ...this.jobs.slice(this.jobsDone)];
    this.jobsDone = 0;
  }

  tags(): ReadonlySet<string>[] {
    return this.instances.map((instance) => instance.latest.snapshot.tags);
  }

  view(section: number): ProcessView | undefined {
    if (this.status === 'crashed') return undefined;
    const { value: state, tags, context } = this.instances[section].latest.snapshot;
    return { id: this.id, state, tags, context, paused: this.status === 'paused' };
  }

  /** Calls off everything that was to happen here, messages aside. */
  halt(): void {
    const notices = [...this.draws, ...(this.detections?.values() ?? [])];
    for (const item of [...this.alarms, ...notices, this.ready, this.errand]) {
      if (item) item.closed = true;
    }
    this.status = 'crashed';
    this.alarms = [];
    this.draws = [];
    this.parked = [];
    this.ready = this.errand = this.suspects = this.detections = undefined;
  }
}
