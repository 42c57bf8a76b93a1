import type { ArrayBudget } from '../limits.js';

const LENGTH_MIN = 16;
const LENGTH_KEPT_MAX = 1024;

/** A growing list of integers, counted against the budget. */
export class IntList {
  values: Int32Array = new Int32Array(LENGTH_MIN);
  length = 0;

  constructor(private readonly budget: ArrayBudget) {}

  push(value: number): void {
    if (this.length === this.values.length) this.grow();
    this.values[this.length++] = value;
  }

  /** Makes room for so many more values, and returns the offset of the first. */
  extend(count: number): number {
    const at = this.length;
    while (at + count > this.values.length) this.grow();
    this.length += count;
    return at;
  }

  /** Empties the list. It keeps its memory only if that is little. */
  clear(): void {
    if (this.values.length > LENGTH_KEPT_MAX) {
      this.budget.chargeArrays(4 * LENGTH_MIN - this.values.byteLength);
      this.values = new Int32Array(LENGTH_MIN);
    }
    this.length = 0;
  }

  /** Makes the list at least so long. Unless it has been shortened, the new values are 0. */
  pad(length: number): void {
    if (length > this.length) this.extend(length - this.length);
  }

  private grow(): void {
    this.budget.chargeArrays(this.values.byteLength);
    this.values = doubled(this.values);
  }
}

/** An array of zeros that is in shared memory if the given one is. */
export const allocateLike = ({ buffer }: Int32Array, length: number): Int32Array =>
  new Int32Array(new (buffer.constructor as ArrayBufferConstructor)(4 * length));

export function doubled(array: Int32Array): Int32Array {
  const larger = allocateLike(array, array.length * 2);
  larger.set(array);
  return larger;
}
