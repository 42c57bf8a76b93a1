import { allocateLike } from './int-list.js';
import { imul } from './math.js';
import type { ArrayBudget } from '../limits.js';

const STRIDE = 3;

/** A map from pairs of small integers to small integers, in one typed array. */
export class PairMap {
  /** First key plus one, so that 0 marks a free slot; second key; value. */
  private slots: Int32Array = new Int32Array(256 * STRIDE);
  private shift = 24;
  private size = 0;

  constructor(private readonly budget: { readonly tables: ArrayBudget }) {}

  /** The whole table. Another thread can read the map by taking this over. */
  get values(): Int32Array {
    return this.slots;
  }

  set values(slots: Int32Array) {
    this.slots = slots;
    this.shift = Math.clz32(slots.length / STRIDE) + 1;
  }

  /** The value, or -1. */
  get(a: number, b: number): number {
    const { slots } = this;
    let at = this.home(a, b);
    while (slots[at] !== a + 1 || slots[at + 1] !== b) {
      if (slots[at] === 0) return -1;
      at = at + STRIDE === slots.length ? 0 : at + STRIDE;
    }
    return slots[at + 2];
  }

  /** The pair must be new. */
  set(a: number, b: number, value: number): void {
    if (++this.size * 2 * STRIDE > this.slots.length) this.grow();
    this.place(a, b, value);
  }

  private home(a: number, b: number): number {
    return ((imul(a, 0x9e3779b1) + imul(b, 0x7feb352d)) >>> this.shift) * STRIDE;
  }

  private place(a: number, b: number, value: number): void {
    const { slots } = this;
    let at = this.home(a, b);
    while (slots[at] !== 0) at = at + STRIDE === slots.length ? 0 : at + STRIDE;
    slots[at] = a + 1;
    slots[at + 1] = b;
    slots[at + 2] = value;
  }

  private grow(): void {
    const old = this.slots;
    this.budget.tables.chargeArrays(old.byteLength);
    this.values = allocateLike(old, old.length * 2);
    for (let at = 0; at < old.length; at += STRIDE) {
      if (old[at] !== 0) this.place(old[at] - 1, old[at + 1], old[at + 2]);
    }
  }
}
