import type { ArrayBudget } from '../limits.js';

const LENGTH_MIN = 16;

/** A growing list of integers, counted against the budget. */
export class IntList {
  values = new Int32Array(LENGTH_MIN);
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

  /** Empties the list. It keeps its memory, unless that far exceeds its last use. */
  clear(): void {
    if (this.values.length > LENGTH_MIN + 16 * this.length) {
      this.budget.chargeArrays(4 * LENGTH_MIN - this.values.byteLength);
      this.values = new Int32Array(LENGTH_MIN);
    }
    this.length = 0;
  }

  private grow(): void {
    this.budget.chargeArrays(this.values.byteLength);
    this.values = doubled(this.values);
  }
}

export function doubled(array: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}
