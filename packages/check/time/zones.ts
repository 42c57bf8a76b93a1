/**
 * A zone is a set of values of the clocks, kept as a difference bound matrix (Dill, 1989): the entry
 * in row i and column j is the most that clock i can exceed clock j by, and clock 0 is always 0.
 * Its size depends on the number of clocks, and not on the size of the delays.
 */
import { imul, max, min, UNBOUNDED } from '../collections/math.js';
import { PairMap } from '../collections/pair-map.js';
import type { ResourceBudget } from '../limits.js';
import type { Timing } from './clocks.js';

const CHUNK_LENGTH = 1 << 16;
const BYTES_PER_ZONE = 24;

/** The zone with no clocks. */
export const NO_CLOCKS = 0;
export const IMPOSSIBLE = -1;

/** Numbers zones, and computes where a move leads from one. All its matrices are in canonical form. */
export class ZoneTable {
  /** By zone: the array that holds its matrix, the offset there, and the number of rows. */
  private readonly chunks: Float64Array[] = [];
  private readonly offsets: number[] = [];
  private readonly sizes: number[] = [];
  private chunk = new Float64Array(0);
  private used = 0;
  /** By hash, and by how many with that hash came before. */
  private readonly ids: PairMap;
  private guarded = new Float64Array(1);
  private next = new Float64Array(1);

  constructor(private readonly budget: ResourceBudget) {
    this.ids = new PairMap(budget);
    this.intern(1);
  }

  get count(): number {
    return this.sizes.length;
  }

  /** The zone after a move and any wait that may follow it, or `IMPOSSIBLE`. */
  after(zone: number, timing: Timing): number {
    const size = this.sizes[zone];
    const nextSize = timing.sources.length + 1;
    if (this.guarded.length < size * size) this.guarded = new Float64Array(4 * size * size);
    if (this.next.length < nextSize * nextSize)
      this.next = new Float64Array(4 * nextSize * nextSize);
    const [chunk, offset] = [this.chunks[zone], this.offsets[zone]];
    for (let at = 0; at < size * size; at++) this.guarded[at] = chunk[offset + at];
    for (const clock of timing.due)
      if (!constrain(this.guarded, size, 0, clock, 0)) return IMPOSSIBLE;
    for (const clock of timing.notDue)
      if (!constrain(this.guarded, size, clock, 0, -1)) return IMPOSSIBLE;
    reset(this.guarded, size, timing.sources, this.next);
    if (!timing.urgent) elapse(this.next, nextSize);
    forgetUpperBounds(this.next, nextSize, timing.lowerOnly);
    return this.intern(nextSize);
  }

  /** Whether a clock can be at 0. */
  canBeDue(zone: number, clock: number): boolean {
    return this.chunks[zone][this.offsets[zone] + clock * this.sizes[zone]] >= 0;
  }

  /** Whether one zone lies inside another over the same clocks. */
  includes(outer: number, inner: number): boolean {
    const [large, small] = [this.chunks[outer], this.chunks[inner]];
    const [from, to] = [this.offsets[outer], this.offsets[inner]];
    for (let at = this.sizes[outer] ** 2 - 1; at > 0; at--)
      if (small[to + at] > large[from + at]) return false;
    return true;
  }

  private intern(size: number): number {
    const { next } = this;
    const length = size * size;
    let hash = size;
    for (let at = 0; at < length; at++) {
      hash = imul(hash ^ (next[at] === UNBOUNDED ? 1 : next[at] | 0), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash >>>= 2;
    let clashes = 0;
    for (let zone; (zone = this.ids.get(hash, clashes)) >= 0; clashes++) {
      const [chunk, offset] = [this.chunks[zone], this.offsets[zone]];
      let at = this.sizes[zone] === size ? 0 : -1;
      while (at >= 0 && at < length && chunk[offset + at] === next[at]) at++;
      if (at === length) return zone;
    }
    this.ids.set(hash, clashes, this.count);
    return this.store(size);
  }

  private store(size: number): number {
    const length = size * size;
    if (this.used + length > this.chunk.length) {
      this.budget.tables.chargeArrays(8 * max(length, CHUNK_LENGTH));
      this.chunk = new Float64Array(max(length, CHUNK_LENGTH));
      this.used = 0;
    }
    this.budget.chargeHeap(BYTES_PER_ZONE);
    for (let at = 0; at < length; at++) this.chunk[this.used + at] = this.next[at];
    this.chunks.push(this.chunk);
    this.offsets.push(this.used);
    this.used += length;
    return this.sizes.push(size) - 1;
  }
}

/** Requires that clock `a` exceeds clock `b` by at most `bound`. Returns false if it cannot be so. */
function constrain(
  matrix: Float64Array,
  size: number,
  a: number,
  b: number,
  bound: number,
): boolean {
  if (matrix[b * size + a] + bound < 0) return false;
  if (matrix[a * size + b] <= bound) return true;
  for (let row = 0; row < size; row++) {
    const toB = matrix[row * size + a] + bound;
    for (let column = 0; column < size; column++) {
      const through = toB + matrix[b * size + column];
      if (through < matrix[row * size + column]) matrix[row * size + column] = through;
    }
  }
  return true;
}

/** A new clock is clock 0 plus its starting value. */
function reset(
  before: Float64Array,
  size: number,
  sources: readonly number[],
  after: Float64Array,
): void {
  const nextSize = sources.length + 1;
  for (let row = 0; row < nextSize; row++) {
    const rowSource = row === 0 ? 0 : sources[row - 1];
    for (let column = 0; column < nextSize; column++) {
      const source = column === 0 ? 0 : sources[column - 1];
      const bound = before[max(rowSource, 0) * size + max(source, 0)];
      after[row * nextSize + column] = bound + min(rowSource, 0) - min(source, 0);
    }
  }
}

/** Lets time pass for as long as no clock exceeds 0. */
function elapse(matrix: Float64Array, size: number): void {
  for (let row = 1; row < size; row++) {
    let most = 0;
    for (let column = 1; column < size; column++) most = min(most, matrix[row * size + column]);
    matrix[row * size] = most;
  }
}

/**
 * A message can be delivered at any age, so a younger one can do all that an older one can. Letting
 * each be as old as it likes therefore adds no run, and makes many zones equal.
 */
function forgetUpperBounds(
  matrix: Float64Array,
  size: number,
  lowerOnly: readonly boolean[],
): void {
  for (let row = 1; row < size; row++) {
    if (!lowerOnly[row - 1]) continue;
    matrix.fill(UNBOUNDED, row * size, (row + 1) * size);
    matrix[row * size + row] = 0;
  }
}
