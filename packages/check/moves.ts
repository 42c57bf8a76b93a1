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

/** The successors of one state, in reused arrays. */
export class Successors {
  count = 0;
  /** The vectors, one after another. */
  states: Int32Array;
  /** How far each move advances the stage. */
  advances = new Float64Array(16);
  /** The sleep set of each successor. */
  sleeps = new Int32Array(16);
  /** Kind, site and detail of each move. */
  private labels = new Int32Array(16 * 3);

  constructor(readonly width: number) {
    this.states = new Int32Array(16 * width);
  }

  /** Adds a copy of `state` for the caller to change, and returns its offset in `states`. */
  add(state: Int32Array, kind: number, site: number, detail: number, advance: number): number {
    if (this.count === this.advances.length) this.grow();
    const { states, labels, width } = this;
    const index = this.count++;
    const offset = index * width;
    for (let word = 0; word < width; word++) states[offset + word] = state[word];
    this.advances[index] = advance;
    this.sleeps[index] = 0;
    labels[3 * index] = kind;
    labels[3 * index + 1] = site;
    labels[3 * index + 2] = detail;
    return offset;
  }

  state(index: number): Int32Array {
    return this.states.subarray(index * this.width, (index + 1) * this.width);
  }

  label(index: number): Label {
    const [kind, site, detail] = this.labels.subarray(3 * index);
    return { kind: KIND_NAMES[kind], site, detail };
  }

  isFault(index: number): boolean {
    return this.labels[3 * index] >= KIND.loss;
  }

  kind(index: number): number {
    return this.labels[3 * index];
  }

  site(index: number): number {
    return this.labels[3 * index + 1];
  }

  /** Whether a move can end a process's silence. */
  isRepair(index: number): boolean {
    const kind = this.labels[3 * index];
    return (
      kind === KIND.resume || kind === KIND.recover || kind === KIND.restart || kind === KIND.heal
    );
  }

  /** Nothing can happen but faults, which come last. */
  get atRest(): boolean {
    return this.count === 0 || this.isFault(0);
  }

  /** Moves with the same number are one action to weak fairness. A draw is one, whatever its value. */
  action(index: number): number {
    const { labels } = this;
    const kind = labels[3 * index];
    const detail = kind === KIND.draw ? 0 : labels[3 * index + 2];
    return (detail * this.width + labels[3 * index + 1]) * KIND_NAMES.length + kind;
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

  private grow(): void {
    this.states = doubled(this.states);
    this.advances = doubled(this.advances);
    this.sleeps = doubled(this.sleeps);
    this.labels = doubled(this.labels);
  }
}

export function doubled<T extends Int32Array | Float64Array>(array: T): T {
  const larger = new (array.constructor as new (length: number) => T)(array.length * 2);
  larger.set(array);
  return larger;
}
