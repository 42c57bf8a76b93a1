import type { LeftOutReport } from '../../semantics/index.js';
import { ENDLESS_MAX, widened } from '../hunt/hunter.js';
import type { Unreached } from '../report/unreached.js';
import { yieldToEventLoop } from '../time-slicing.js';
import { emptyBatch, type RunSeeds, type SeedBatchResult } from './seed-runner.js';

const BATCH_MS = 100;
const ALONE_MS = 200;

/** Hands out batches of seeds, and adds up their results in the order of the seeds. */
export class SeedScheduler {
  readonly total = emptyBatch();
  private readonly startedAt = performance.now();
  private readonly finished = new Map<number, SeedBatchResult>();
  /** An error counts only once all lower seeds are done, since one of them may decide the sweep. */
  private readonly errors = new Map<number, unknown>();
  /** Ranges of seeds that nobody is running, lowest first. */
  private readonly open: [first: number, end: number][] = [];
  private failure: unknown;
  private isBrief = false;

  constructor(
    private readonly first: number,
    private readonly options: {
      signal?: AbortSignal;
      onProgress?(progress: { runs: number; seconds: number }): void;
    },
  ) {}

  get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  /** Runs are known to get stuck, or not to end. */
  get isStuck(): boolean {
    return this.total.failures.liveness !== undefined || this.total.endless >= ENDLESS_MAX;
  }

  /** From the next seed on, runs are brief, and only a violation of safety ends the sweep. */
  lookForSafety(): void {
    this.isBrief = true;
    this.finished.clear();
    this.errors.clear();
    this.open.length = 0;
  }

  /** Goes on until there have been `runs` in all. */
  async share(runs: number, own: RunSeeds, startWorkers: () => Promise<RunSeeds>[]): Promise<void> {
    if (this.isDecided() || this.options.signal?.aborted) return;
    this.reopen(this.first + this.total.runs, this.first + runs);
    await this.work(own, ALONE_MS);
    if (!this.isOver()) await this.workTogether(own, startWorkers());
    if (this.failure) throw this.failure;
  }

  private async workTogether(own: RunSeeds, helpers: Promise<RunSeeds>[]): Promise<void> {
    const working: Promise<void>[] = [];
    let hasEnded = false;
    const begin = (runSeeds: RunSeeds): void => {
      // Or else it would take seeds of a later round, and nobody would wait for them.
      if (hasEnded) return;
      working.push(this.work(runSeeds).catch((error) => void (this.failure ??= error)));
    };
    // A helper that is still starting when the work runs out is not waited for.
    for (const helper of helpers) helper.then(begin, (error) => (this.failure ??= error));
    begin(own);
    for (const work of working) await work;
    hasEnded = true;
  }

  private isOver(): boolean {
    const stopped = this.failure !== undefined || this.options.signal?.aborted === true;
    return stopped || this.open.length === 0 || this.isDecided();
  }

  private isDecided(): boolean {
    return this.total.failures.safety !== undefined || (!this.isBrief && this.isStuck);
  }

  private async work(runSeeds: RunSeeds, forMs = Infinity): Promise<void> {
    for (let size = 1; !this.isOver() && this.seconds * 1000 < forMs;) {
      const [first, end] = this.open.shift()!;
      const count = Math.min(size, end - first);
      this.reopen(first + count, end);
      const before = performance.now();
      try {
        const batch = await runSeeds(first, count, this.isBrief);
        this.reopen(first + batch.runs, first + count);
        this.finished.set(first, batch);
      } catch (error) {
        this.errors.set(first, error);
      }
      this.addUp();
      if (performance.now() - before < BATCH_MS / 2) size *= 2;
      this.options.onProgress?.({ runs: this.total.runs, seconds: this.seconds });
      await yieldToEventLoop();
    }
  }

  private reopen(first: number, end: number): void {
    if (first < end) this.open.push([first, end]);
    this.open.sort(([a], [b]) => a - b);
  }

  private addUp(): void {
    const { total, finished } = this;
    for (let next; !this.isDecided() && (next = finished.get(this.first + total.runs));) {
      finished.delete(this.first + total.runs);
      total.runs += next.runs;
      total.steps += next.steps;
      total.failures = { ...next.failures, ...total.failures };
      total.witnessed = [...new Set([...total.witnessed, ...next.witnessed])];
      total.undecided ??= next.undecided;
      total.endless += next.endless;
      total.messages = widened(total.messages, next.messages);
      total.unreached = common(total.unreached ?? next.unreached!, next.unreached!);
      if (next.leftOut) total.leftOut = merged(total.leftOut ?? next.leftOut, next.leftOut);
    }
    if (!this.isDecided()) this.failure ??= this.errors.get(this.first + total.runs);
  }
}

const common = (a: Unreached, b: Unreached): Unreached => ({
  states: a.states.filter((name) => b.states.includes(name)),
  transitions: a.transitions.filter((name) => b.transitions.includes(name)),
});

function merged(a: LeftOutReport, b: LeftOutReport): LeftOutReport {
  const payloads = new Map([...a.payloads, ...b.payloads].map((each) => [each.read, each]));
  return {
    actions: [...new Set([...a.actions, ...b.actions])].sort(),
    actors: [...new Set([...a.actors, ...b.actors])].sort(),
    payloads: [...payloads.keys()].sort().map((read) => payloads.get(read)!),
  };
}
