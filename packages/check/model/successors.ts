import { doubled, type IntList } from '../collections/int-list.js';
import type { Timing } from '../time/clocks.js';

/** The kinds of move in a model, each with the meaning of its detail. */
export const KIND = {
  /** The envelope. */
  deliver: 0,
  application: 1,
  ready: 2,
  /** The value. */
  draw: 3,
  /** The timer's position among the clocks of its process. */
  timeout: 4,
  /** The index of the process in question. */
  suspect: 5,
  trust: 6,
  resume: 7,
  /** A timer falls due at a paused process, or a message reaches one. A trace shows neither. */
  expire: 8,
  arrive: 9,
  /** The position among the outcomes of the process's children. */
  outcome: 10,
  // The rest need not ever happen.
  /** An outside event, or one that a callback sends: its position among the optional inputs. */
  outside: 11,
  /** The faults. These have details as for `deliver` and `timeout`. */
  loss: 12,
  duplicate: 13,
  early: 14,
  /** One bit for each of the process's recent messages, set if the crash loses it. */
  crash: 15,
  restart: 16,
  recover: 17,
  pause: 18,
  /** The index of the partition. */
  partition: 19,
  heal: 20,
} as const;

export type KindName = keyof typeof KIND;
export const KIND_NAMES = Object.keys(KIND) as KindName[];

/** In place of a move's progress: its successor lies beyond one of the algorithm's bounds. */
export const OUT_OF_BOUNDS = -1;

/** What is noted of each move. */
const KIND_OF = 0;
const PROCESS = 1;
const DETAIL = 2;
const PROGRESS = 3;
const ASLEEP = 4;
const NOTE_WORDS = 5;

/** The successors of one state, in reused arrays. Faults come last. */
export class Successors {
  count = 0;
  /** The vectors, one after another. */
  states: Int32Array;
  /** In a timed model, what each move asks of the clocks and does to them. */
  readonly timings: Timing[] = [];
  private notes: Int32Array = new Int32Array(16 * NOTE_WORDS);

  constructor(readonly width: number) {
    this.states = new Int32Array(16 * width);
  }

  /** Adds a copy of `state` for the caller to change, and returns its offset in `states`. */
  add(
    state: Int32Array,
    kind: number,
    process: number,
    detail: number,
    progress: number,
    asleep: number,
  ): number {
    const note = this.count * NOTE_WORDS;
    if (note === this.notes.length) this.grow();
    const { states, notes, width } = this;
    const offset = this.count++ * width;
    for (let word = 0; word < width; word++) states[offset + word] = state[word];
    notes[note + KIND_OF] = kind;
    notes[note + PROCESS] = process;
    notes[note + DETAIL] = detail;
    notes[note + PROGRESS] = progress;
    notes[note + ASLEEP] = asleep;
    return offset;
  }

  /** Adds to the progress of the last move. */
  addProgress(progress: number): void {
    const at = (this.count - 1) * NOTE_WORDS + PROGRESS;
    const outside = progress === OUT_OF_BOUNDS || this.notes[at] === OUT_OF_BOUNDS;
    this.notes[at] = outside ? OUT_OF_BOUNDS : this.notes[at] + progress;
  }

  setProgress(move: number, progress: number): void {
    this.notes[move * NOTE_WORDS + PROGRESS] = progress;
  }

  /** Replaces each slot of each successor. `table` has the replacement plus 1, or else `learn` gives it. */
  replaceSlots(table: IntList, learn: (process: number, slot: number) => number): void {
    const { states, width } = this;
    for (let move = 0; move < this.count; move++) {
      if (this.progress(move) === OUT_OF_BOUNDS) continue;
      for (let process = 0, at = move * width; process < width - 1; process++, at++) {
        const known = table.values[states[at]];
        states[at] = known > 0 ? known - 1 : learn(process, states[at]);
      }
    }
  }

  state(move: number): Int32Array {
    return this.states.subarray(move * this.width, (move + 1) * this.width);
  }

  kind(move: number): number {
    return this.notes[move * NOTE_WORDS + KIND_OF];
  }

  /** The index of the process at which a move happens. */
  process(move: number): number {
    return this.notes[move * NOTE_WORDS + PROCESS];
  }

  detail(move: number): number {
    return this.notes[move * NOTE_WORDS + DETAIL];
  }

  /** How much progress a move makes, or `OUT_OF_BOUNDS`. */
  progress(move: number): number {
    return this.notes[move * NOTE_WORDS + PROGRESS];
  }

  /** The sleep set of a successor. */
  asleep(move: number): number {
    return this.notes[move * NOTE_WORDS + ASLEEP];
  }

  /** A fault or an outside event, which a fair run may do without. */
  isFault(move: number): boolean {
    return this.kind(move) >= KIND.outside;
  }

  /** Nothing can happen but faults. */
  get isTerminal(): boolean {
    return this.count === 0 || this.isFault(0);
  }

  private grow(): void {
    this.states = doubled(this.states);
    this.notes = doubled(this.notes);
  }
}
