import { QuorateError } from '../core/index.js';
import { SLICE_WORK } from './time-slicing.js';

/** Where a search gives up. It then says `incomplete`, never `holds`. */
export interface Limits {
  states?: number;
  memoryMb?: number;
  seconds?: number;
}

export const DEFAULT_LIMITS: Required<Limits> = {
  states: 1_000_000_000,
  memoryMb: 4096,
  seconds: Infinity,
};

export type StopReason = 'states' | 'memory' | 'time' | 'interrupted';

export class LimitReached extends Error {
  constructor(
    readonly reason: StopReason,
    message: string,
  ) {
    super(message);
  }
}

const BYTES_PER_WORK_BITS = 5;
const CHARGES_PER_LOOK = 256;
const MB = 2 ** 20;
/** Objects, unlike typed arrays, count against the engine's heap, and exhausting that is fatal. */
const HEAP_BYTES_MAX = 1024 * MB;
const HEAP_SHARE_MAX = 0.4;

/** The engine's heap limit, where it can be known. */
export function heapBytesMax(): number {
  const v8 = globalThis.process?.getBuiltinModule?.('node:v8');
  const heap = v8?.getHeapStatistics().heap_size_limit ?? Infinity;
  // The limit includes 48 MB for young objects, which cannot hold what we keep.
  return Math.min(HEAP_BYTES_MAX, (heap - 48 * MB) * HEAP_SHARE_MAX);
}

export interface ArrayBudget {
  chargeArrays(bytes: number): void;
}

/** Keeps a search within its limits. Memory is charged to it before it is allocated. */
export class ResourceBudget {
  readonly limits: Required<Limits>;
  private readonly heapBytesMax = heapBytesMax();
  private readonly startedAt = performance.now();
  /** How many states all the stages have expanded, for the reports of progress. */
  visited = 0;
  private work = 0;
  private charges = 0;
  private heapBytes = 0;
  private tableBytes = 0;
  private arrayBytes = 0;
  /** For the model's tables, which outlive each search. */
  readonly tables: ArrayBudget = {
    chargeArrays: (bytes) => {
      this.tableBytes += bytes;
      this.chargeArrays(0);
    },
  };

  constructor(
    limits: Limits = {},
    private readonly signal?: AbortSignal,
  ) {
    const { states, memoryMb, seconds } = DEFAULT_LIMITS;
    this.limits = {
      states: limits.states ?? states,
      memoryMb: limits.memoryMb ?? memoryMb,
      seconds: limits.seconds ?? seconds,
    };
    for (const [name, limit] of Object.entries(this.limits)) {
      if (!(limit > 0))
        throw new QuorateError(`The limit on ${name} must be above 0, not ${limit}.`);
    }
  }

  /** Under a limit on states, what a search finds must not depend on how fast it runs. */
  get isCounted(): boolean {
    return this.limits.states < DEFAULT_LIMITS.states;
  }

  get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  /** Notes some work, and returns whether a slice is over. Slow work ends a slice as surely as much work. */
  spend(work: number): boolean {
    if ((this.work += work) < SLICE_WORK) return false;
    this.work -= SLICE_WORK;
    return true;
  }

  /** For work in the middle of a state, where nothing can yield. */
  chargeWork(work: number): void {
    this.work += work;
  }

  /** `bytes` is an estimate, on the high side. What takes memory has also taken time to compute. */
  chargeHeap(bytes: number): void {
    this.work += bytes >> BYTES_PER_WORK_BITS;
    // One state of a large system can take seconds to expand.
    if (++this.charges % CHARGES_PER_LOOK === 0) this.assertTimeLeft();
    this.heapBytes += bytes;
    if (this.heapBytes > this.heapBytesMax) {
      const limit = Math.round(this.heapBytesMax / MB);
      throw new LimitReached('memory', `the limit of ${limit} MB for local states and channels`);
    }
    this.chargeArrays(0);
  }

  /** A negative number gives memory back. */
  chargeArrays(bytes: number): void {
    const { memoryMb } = this.limits;
    if (bytes >= 0 && this.heapBytes + this.tableBytes + this.arrayBytes + bytes > memoryMb * MB) {
      throw new LimitReached('memory', `the limit of ${memoryMb} MB`);
    }
    this.arrayBytes += bytes;
  }

  /** A search is over, and its arrays are garbage. */
  releaseArrays(): void {
    this.arrayBytes = 0;
  }

  /** The model is garbage too. */
  releaseAll(): void {
    this.heapBytes = this.tableBytes = this.arrayBytes = 0;
  }

  assertTimeLeft(): void {
    const { seconds } = this.limits;
    if (this.signal?.aborted) throw new LimitReached('interrupted', 'an interruption');
    if (this.seconds > seconds) throw new LimitReached('time', `the limit of ${seconds} s`);
  }

  tooManyStates(): LimitReached {
    const limit = this.limits.states.toLocaleString('en');
    return new LimitReached('states', `the limit of ${limit} states`);
  }
}
