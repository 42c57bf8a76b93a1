import { hashOf } from '../collections/state-set.js';
import { OUT_OF_BOUNDS, type Successors } from '../model/successors.js';

/** A record is these three, and then a state. */
export const PROGRESS = 0;
export const ASLEEP = 1;
export const PARENT = 2;
export const STATE = 3;

/** What one thread may send in a round, and the least for each receiver. */
const RECORDS = { all: 1 << 15, each: 1 << 9 } as const;
/** Keeps the counts of two threads out of one cache line. */
const HEAD_WORDS = 32;

/**
 * The queues by which threads hand states to their owners, in shared memory. Each has one writer and
 * one reader. There are two sets: a round writes one, and reads what the round before wrote to the other.
 */
export class Exchange {
  readonly recordWords: number;
  readonly words: Int32Array;
  /** Counts the chunks of the trail. */
  readonly chunks: Int32Array;
  /** In place of a receiver: the states that only the main thread can expand. */
  readonly deferred: number;
  private readonly capacity: number;
  private readonly queueWords: number;
  /** The offset of this thread's first queue in this round, and the length of its longest. */
  private base = 0;
  private longest = 0;

  constructor(
    readonly threads: number,
    readonly thread: number,
    readonly width: number,
    words?: Int32Array,
  ) {
    this.deferred = threads;
    this.recordWords = STATE + width;
    this.capacity = Math.max(RECORDS.each, Math.floor(RECORDS.all / threads));
    this.queueWords = HEAD_WORDS + this.capacity * this.recordWords;
    this.words =
      words ?? new Int32Array(new SharedArrayBuffer(4 * this.queueAt(1, threads, 0) + 4));
    this.chunks = this.words.subarray(-1);
  }

  /** How many more states this thread can send in this round, whoever owns them. */
  get room(): number {
    return this.capacity - this.longest;
  }

  /** Empties this thread's queues, for it to write to. */
  begin(round: number): void {
    this.base = this.queueAt(round, this.thread, 0);
    this.longest = 0;
    for (let to = 0; to <= this.deferred; to++) this.words[this.base + to * this.queueWords] = 0;
  }

  /** The records that one thread sent to another in a round. */
  read(round: number, from: number, to: number): Int32Array {
    const queue = this.queueAt(round, from, to);
    return this.words.subarray(
      queue + HEAD_WORDS,
      queue + HEAD_WORDS + this.words[queue] * this.recordWords,
    );
  }

  send(progress: number, asleep: number, parent: number, states: Int32Array, at: number): void {
    // A table goes by the low bits of the hash, so the owner goes by the high ones.
    const owner = ((hashOf(states, at, this.width) >>> 16) * this.threads) >>> 16;
    this.sendTo(owner, progress, asleep, parent, states, at);
  }

  /** Sends on the successor of a state that has the given progress. */
  sendSuccessor(progress: number, parent: number, successors: Successors, move: number): void {
    const delta = successors.progress(move);
    if (delta !== OUT_OF_BOUNDS)
      this.send(
        progress + delta,
        successors.asleep(move),
        parent,
        successors.states,
        move * this.width,
      );
  }

  sendTo(
    to: number,
    progress: number,
    asleep: number,
    parent: number,
    states: Int32Array,
    at: number,
  ): void {
    const { words, width } = this;
    const queue = this.base + to * this.queueWords;
    const record = queue + HEAD_WORDS + words[queue] * this.recordWords;
    if (++words[queue] > this.longest) this.longest = words[queue];
    words[record + PROGRESS] = progress;
    words[record + ASLEEP] = asleep;
    words[record + PARENT] = parent;
    for (let word = 0; word < width; word++) words[record + STATE + word] = states[at + word];
  }

  private queueAt(round: number, from: number, to: number): number {
    return (((round & 1) * this.threads + from) * (this.threads + 1) + to) * this.queueWords;
  }
}
