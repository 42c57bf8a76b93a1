import { doubled } from '../collections/int-list.js';

/** The kinds of move in a model, each with the meaning of its detail. */
export const KIND = {
  /** The letter. */
  deliver: 0,
  application: 1,
  ready: 2,
  /** The value. */
  draw: 3,
  /** The timer, as `Site.timers` numbers it. */
  timeout: 4,
  /** The index of the process in question. */
  suspect: 5,
  trust: 6,
  resume: 7,
  tick: 8,
  // The rest are faults, which need not ever happen. Details as for `deliver` and `timeout`.
  loss: 9,
  duplicate: 10,
  early: 11,
  crash: 12,
  recover: 13,
  restart: 14,
  pause: 15,
  /** The index of the partition. */
  partition: 16,
  heal: 17,
} as const;

export type KindName = keyof typeof KIND;
export const KIND_NAMES = Object.keys(KIND) as KindName[];

/** One move of a path. `site` is the index of the process at which it happens. */
export interface Label {
  kind: KindName;
  site: number;
  detail: number;
}

/** In place of an advance: the successor lies beyond one of the algorithm's bounds. */
export const BEYOND = -1;

/** What is noted of each move. */
const KIND_OF = 0;
const SITE = 1;
const DETAIL = 2;
const ADVANCE = 3;
const ASLEEP = 4;
const NOTE_WORDS = 5;

/** The successors of one state, in reused arrays. */
export class Successors {
  count = 0;
  /** Every process has no move, or has none left after some silent deliveries. */
  mayRest = false;
  /** The vectors, one after another. */
  states: Int32Array;
  private notes = new Int32Array(16 * NOTE_WORDS);

  constructor(readonly width: number) {
    this.states = new Int32Array(16 * width);
  }

  /** Adds a copy of `state` for the caller to change, and returns its offset in `states`. */
  add(
    state: Int32Array,
    kind: number,
    site: number,
    detail: number,
    advance: number,
    asleep: number,
  ): number {
    const note = this.count * NOTE_WORDS;
    if (note === this.notes.length) this.grow();
    const { states, notes, width } = this;
    const offset = this.count++ * width;
    for (let word = 0; word < width; word++) states[offset + word] = state[word];
    notes[note + KIND_OF] = kind;
    notes[note + SITE] = site;
    notes[note + DETAIL] = detail;
    notes[note + ADVANCE] = advance;
    notes[note + ASLEEP] = asleep;
    return offset;
  }

  state(move: number): Int32Array {
    return this.states.subarray(move * this.width, (move + 1) * this.width);
  }

  label(move: number): Label {
    return { kind: KIND_NAMES[this.kind(move)], site: this.site(move), detail: this.detail(move) };
  }

  /** How far a move advances the stage, or `BEYOND`. */
  advance(move: number): number {
    return this.notes[move * NOTE_WORDS + ADVANCE];
  }

  /** The sleep set of a successor. */
  asleep(move: number): number {
    return this.notes[move * NOTE_WORDS + ASLEEP];
  }

  isFault(move: number): boolean {
    return this.kind(move) >= KIND.loss;
  }

  /** Whether a move can end a process's silence. */
  isRepair(move: number): boolean {
    const kind = this.kind(move);
    return (
      kind === KIND.resume || kind === KIND.recover || kind === KIND.restart || kind === KIND.heal
    );
  }

  /** Nothing can happen but faults, which come last. */
  get atRest(): boolean {
    return this.count === 0 || this.isFault(0);
  }

  /** Moves with the same number are one action to weak fairness. A draw is one, whatever its value. */
  action(move: number): number {
    const kind = this.kind(move);
    const detail = kind === KIND.draw ? 0 : this.detail(move);
    return (detail * this.width + this.site(move)) * KIND_NAMES.length + kind;
  }

  /** The site at which an `action` happens. */
  siteOf(action: number): number {
    return Math.floor(action / KIND_NAMES.length) % this.width;
  }

  /** The sites that wait for a draw, and can do nothing else until it is answered. */
  drawing(): number[] {
    const sites: number[] = [];
    for (let index = 0; index < this.count; index++) {
      if (this.kind(index) === KIND.draw) sites.push(this.site(index));
    }
    return sites;
  }

  private kind(move: number): number {
    return this.notes[move * NOTE_WORDS + KIND_OF];
  }

  private site(move: number): number {
    return this.notes[move * NOTE_WORDS + SITE];
  }

  private detail(move: number): number {
    return this.notes[move * NOTE_WORDS + DETAIL];
  }

  private grow(): void {
    this.states = doubled(this.states);
    this.notes = doubled(this.notes);
  }
}
