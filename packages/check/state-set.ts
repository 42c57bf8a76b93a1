import type { Allowance } from './limits.js';

const CHUNK_BITS = 10;
const CHUNK_STATES = 1 << CHUNK_BITS;
const SLOTS_MIN = 1024;
const LOAD_MAX = 0.6;

/**
 * An exact set of state vectors, numbered in the order of adding. Hashes only find a state; whole
 * vectors are compared. Words take 16 bits until one needs more.
 */
export class StateSet {
  size = 0;
  private chunks: (Uint16Array | Int32Array)[] = [];
  private wordMax = 0xffff;
  /** 0 is free. Otherwise the bits under `mask` are a state's number plus 1, and the rest are its hash's. */
  private slots = new Int32Array(SLOTS_MIN);
  private mask = SLOTS_MIN - 1;
  private sizeMax = Math.floor(SLOTS_MIN * LOAD_MAX);

  constructor(
    private readonly width: number,
    private readonly allowance: Allowance,
  ) {
    allowance.keepArrays(this.slots.byteLength);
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

  /** Empties the set for another stage. It keeps its memory, unless that far exceeds its last use. */
  clear(): void {
    if (this.slots.length > SLOTS_MIN + 16 * this.size) {
      this.resize(SLOTS_MIN);
      for (const chunk of this.chunks.splice(1)) this.allowance.keepArrays(-chunk.byteLength);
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
    if (size >> CHUNK_BITS === this.chunks.length) this.chunks.push(this.newChunk());
    const chunk = this.chunks[size >> CHUNK_BITS];
    const start = (size & (CHUNK_STATES - 1)) * width;
    let bits = 0;
    for (let word = 0; word < width; word++) bits |= chunk[start + word] = states[at + word];
    if (bits <= this.wordMax) {
      this.size++;
    } else {
      this.widen();
      this.append(states, at);
    }
  }

  private newChunk(): Uint16Array | Int32Array {
    const Words = this.wordMax === 0xffff ? Uint16Array : Int32Array;
    this.allowance.keepArrays(CHUNK_STATES * this.width * Words.BYTES_PER_ELEMENT);
    return new Words(CHUNK_STATES * this.width);
  }

  private widen(): void {
    this.wordMax = 0x7fffffff;
    this.chunks.forEach((narrow, index) => {
      (this.chunks[index] = this.newChunk()).set(narrow);
      this.allowance.keepArrays(-narrow.byteLength);
    });
  }

  private resize(length: number): void {
    this.allowance.keepArrays(4 * length);
    this.allowance.keepArrays(-this.slots.byteLength);
    this.slots = new Int32Array(length);
    this.mask = length - 1;
    this.sizeMax = Math.floor(length * LOAD_MAX);
  }

  private grow(): void {
    this.resize(this.slots.length * 2);
    const { slots, mask, width } = this;
    const state = new Int32Array(width);
    for (let index = 0; index < this.size; index++) {
      const hash = hashOf(this.read(index, state), 0, width);
      let slot = hash & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hash & ~mask) | (index + 1);
    }
  }
}

function hashOf(states: Int32Array, at: number, width: number): number {
  let hash = states[at + width - 1];
  // A phase and its inbox at a time. Large ids overlap here, which costs only a collision.
  for (let word = at; word < at + width - 1; word += 2) {
    hash = Math.imul(hash ^ states[word] ^ (states[word + 1] << 16), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x735a2d97);
  return hash ^ (hash >>> 16);
}
