/** What one attempt at a step gets when it reads a clock or a random number. */
import { Random } from '../../core/index.js';
import type { Sources } from './globals.js';

/** A read that could have had several answers. */
export interface Read {
  readonly kind: 'clock' | 'random' | 'choice';
  readonly name: string;
  /** In ascending order. An attempt takes the first unless it is told otherwise. */
  readonly candidates: readonly number[];
}

/** The times, since 1970, between which a step happens. */
export interface Window {
  readonly earliest: number;
  readonly latest: number;
}

/** The names of the draws. */
export const READ = { clock: 'Date.now()', random: 'Math.random()' } as const;

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** Each lies just past a round duration, where an expiry is likely to be. */
const WAITS = [
  [0, 100, 250, 500],
  [1, 2, 3, 5, 10, 15, 30].map((count) => count * SECOND),
  [1, 2, 3, 5, 10, 15, 20, 30].map((count) => count * MINUTE),
  [1, 2, 4, 8, 12].map((count) => count * HOUR),
  [1, 2, 7, 14, 31, 90, 366, 3660, 36_600].map((count) => count * DAY),
].flatMap((waits) => waits.map((wait) => wait + 1));

const FRACTIONS = 32;
/** Added to a sampled fraction at most, so that no two are the same. */
const NOISE = 1e-4;
const RANDOMS = Array.from({ length: FRACTIONS + 1 }, (_, nth) =>
  Math.min(nth / FRACTIONS, 1 - NOISE),
);

/** A step that takes more random numbers than this is making an id. */
export const RANDOM_READS_MAX = 4;

function timesIn({ earliest, latest }: Window): number[] {
  const later = WAITS.map((wait) => earliest + wait).filter((time) => time < latest);
  return [earliest, ...later, ...(latest > earliest && latest < Infinity ? [latest] : [])];
}

export class Readings implements Sources {
  readonly reads: Read[] = [];
  /** The time of the step, if it was read. No time passes within a step. */
  time: number | undefined;
  randomReads = 0;
  private stream: Random | undefined;

  /** `picks` are the answers to the first reads. Each `seed` gives other ids. */
  constructor(
    private readonly window: Window,
    private readonly seed: number,
    private readonly picks: readonly number[],
  ) {}

  get isUnused(): boolean {
    return this.reads.length === 0 && !this.usedSeed;
  }

  get usedSeed(): boolean {
    return this.stream !== undefined;
  }

  now(): number {
    return (this.time ??= this.read('clock', READ.clock, timesIn(this.window)));
  }

  random(): number {
    if (++this.randomReads > RANDOM_READS_MAX) return this.noise();
    return this.read('random', READ.random, RANDOMS) + NOISE * this.noise();
  }

  noise(): number {
    return (this.stream ??= new Random(this.seed, 0)).fraction();
  }

  choose(name: string, count: number): number {
    return this.read('choice', name, [...Array(count).keys()]);
  }

  private read(kind: Read['kind'], name: string, candidates: readonly number[]): number {
    return this.picks[this.reads.push({ kind, name, candidates }) - 1] ?? candidates[0];
  }
}
