import { imul } from './math.js';
import type { ArrayBudget } from '../limits.js';

const CHUNK_BITS = 10;
const CHUNK_STATES = 1 << CHUNK_BITS;
/** A search may have thousands of small sets open, so the first chunk starts short. */
const STATES_MIN = 16;
const SLOTS_MIN = 32;
const SLOTS_SMALL = 2 ** 21;
const LOAD_MAX = 0.6;

/**
 * An exact set of state vectors, numbered in the order of adding. Hashes only find a state; whole
 * vectors are compared.
 */
export class StateSet {
  size = 0;
  private readonly chunks: Int32Array[] = [];
  private capacity = 0;
  /** 0 is free. Otherwise the bits under `mask` are a state's number plus 1, and the rest are its hash's. */
  private slots = new Int32Array(SLOTS_MIN);
  private mask = SLOTS_MIN - 1;
  private sizeMax = Math.floor(SLOTS_MIN * LOAD_MAX);

  constructor(
    private readonly width: number,
    private readonly budget: ArrayBudget,
  ) {
    budget.chargeArrays(this.slots.byteLength);
  }

  /** The number of the state at an offset in `states`. A new state gets the number `size`. */
  add(states: Int32Array, at: number): number {
    const hash = hashOf(states, at, this.width);
    const slot = this.find(states, at, hash);
    const entry = this.slots[slot];
    if (entry !== 0) return (entry & this.mask) - 1;
    this.append(states, at);
    this.slots[slot] = (hash & ~this.mask) | this.size;
    if (this.size > this.sizeMax) this.grow();
    return this.size - 1;
  }

  /** The number of a state, or -1. */
  indexOf(states: Int32Array, at = 0): number {
    return (this.slots[this.find(states, at, hashOf(states, at, this.width))] & this.mask) - 1;
  }

  read(index: number, into: Int32Array): Int32Array {
    const { width } = this;
    const chunk = this.chunks[index >> CHUNK_BITS];
    const start = (index & (CHUNK_STATES - 1)) * width;
    for (let word = 0; word < width; word++) into[word] = chunk[start + word];
    return into;
  }

  /** Empties the set for another layer. It keeps its memory only if that is little. */
  clear(): void {
    if (this.chunks.length > 1 || this.slots.length > SLOTS_MIN + 16 * this.size) {
      this.resize(SLOTS_MIN);
      for (const chunk of this.chunks.splice(1)) this.budget.chargeArrays(-chunk.byteLength);
      this.capacity = Math.min(this.capacity, CHUNK_STATES);
    } else {
      this.slots.fill(0);
    }
    this.size = 0;
  }

  /** The slot that holds a state, or the free one where it belongs. */
  private find(states: Int32Array, at: number, hash: number): number {
    const { slots, mask, width } = this;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = slots[slot];
      if (entry === 0) return slot;
      if (((entry ^ hash) & ~mask) !== 0) continue;
      const index = (entry & mask) - 1;
      const chunk = this.chunks[index >> CHUNK_BITS];
      const start = (index & (CHUNK_STATES - 1)) * width;
      let word = 0;
      while (word < width && chunk[start + word] === states[at + word]) word++;
      if (word === width) return slot;
    }
  }

  private append(states: Int32Array, at: number): void {
    const { width, size } = this;
    if (size === this.capacity) this.makeRoom();
    const chunk = this.chunks[size >> CHUNK_BITS];
    const start = (size & (CHUNK_STATES - 1)) * width;
    for (let word = 0; word < width; word++) chunk[start + word] = states[at + word];
    this.size++;
  }

  private makeRoom(): void {
    const { chunks, capacity, width } = this;
    const isShort = capacity < CHUNK_STATES;
    this.capacity = isShort ? Math.max(STATES_MIN, 4 * capacity) : capacity + CHUNK_STATES;
    this.budget.chargeArrays(4 * (this.capacity - capacity) * width);
    const chunk = new Int32Array(Math.min(this.capacity, CHUNK_STATES) * width);
    if (isShort) chunk.set(chunks.pop() ?? []);
    chunks.push(chunk);
  }

  private resize(length: number): void {
    this.budget.chargeArrays(4 * length);
    this.budget.chargeArrays(-this.slots.byteLength);
    this.slots = new Int32Array(length);
    this.mask = length - 1;
    this.sizeMax = Math.floor(length * LOAD_MAX);
  }

  private grow(): void {
    // Every state is hashed again, so a small table grows in larger steps.
    this.resize(this.slots.length * (this.slots.length < SLOTS_SMALL ? 4 : 2));
    const { slots, mask, width } = this;
    for (let index = 0; index < this.size; index++) {
      const chunk = this.chunks[index >> CHUNK_BITS];
      const hash = hashOf(chunk, (index & (CHUNK_STATES - 1)) * width, width);
      let slot = hash & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hash & ~mask) | (index + 1);
    }
  }
}

export function hashOf(states: Int32Array, at: number, width: number): number {
  let hash = 0;
  for (let word = 0; word < width; word++) {
    hash = imul(hash ^ states[at + word], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
