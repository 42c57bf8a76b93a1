import type { Message, ResolvedScenario } from '../../core/index.js';
import type { Send } from '../../semantics/index.js';
import { exact, type Allowance } from '../limits.js';
import { PairMap } from '../collections/pair-map.js';

/** A message as one receiver may get it. */
export interface Letter {
  readonly id: number;
  /** The sender's index. */
  readonly from: number;
  readonly section: number;
  readonly message: Message;
  /** The message with `from`. */
  readonly event: Message;
  /** Its delivery's bit in a sleep set. */
  readonly bit: number;
}

export interface Waiting {
  readonly letter: Letter;
  /** Ticks since it was sent. */
  readonly age: number;
}

/** Everything in flight to one process. Equal inboxes are the same object. */
export interface Inbox {
  /** By sender, then in the order of sending. Without FIFO, in any fixed order. */
  readonly waiting: readonly Waiting[];
  /** Pairs: a letter that may come next, and the inbox without it. Filled in on first use. */
  next: readonly number[] | undefined;
  /** The inbox one tick later. Filled in on first use. */
  aged: number;
  /** A message has been on its way for as long as it may. */
  readonly urgent: boolean;
}

export const EMPTY = 0;
/** The inbox of a crashed process, which loses whatever is sent to it. */
export const CLOSED = 1;

const BYTES = { inbox: 250, waiting: 8, aged: 40, letter: 150 } as const;

/** Numbers the inboxes of one process, and remembers how each changes. */
export class Inboxes {
  readonly all: Inbox[] = [];
  readonly letters: Letter[] = [];
  /** By hash, and by how many with that hash came before. */
  private readonly ids: PairMap;
  /** Each letter as it is when just sent. */
  private readonly fresh: Waiting[] = [];
  private readonly letterIds = new Map<Message, Letter[]>();
  private readonly additions: PairMap;

  constructor(
    private readonly scenario: ResolvedScenario,
    private readonly punctual: boolean,
    private readonly allowance: Allowance,
    private readonly sleepBit: (action: string) => number,
  ) {
    this.ids = new PairMap(allowance);
    this.additions = new PairMap(allowance);
    this.intern([]);
    this.all[CLOSED] = { ...this.all[EMPTY] };
  }

  /** The id of a letter. Its event is interned, and names the sender. */
  letter(from: number, section: number, { message, event }: Send): number {
    let bySection = this.letterIds.get(event);
    if (!bySection) this.letterIds.set(event, (bySection = []));
    if (!bySection[section]) {
      this.allowance.keepObjects(BYTES.letter);
      const id = this.letters.length;
      // With FIFO, a channel has one delivery at a time, whatever its letter.
      const bit = this.sleepBit(this.scenario.faults.reorder ? `letter ${id}` : `from ${from}`);
      this.letters.push((bySection[section] = { id, from, section, message, event, bit }));
      this.fresh.push({ letter: bySection[section], age: 0 });
    }
    return bySection[section].id;
  }

  /** The inbox with a letter that has just been sent. */
  add(inbox: number, letter: number): number {
    const known = this.additions.get(inbox, letter);
    return known >= 0 ? known : this.learnAddition(inbox, letter);
  }

  nextOf(inbox: number): readonly number[] {
    return this.all[inbox].next ?? this.learnNext(this.all[inbox]);
  }

  /** For each letter that may come next, in the order of `nextOf`, the inbox with a copy behind it. */
  duplicates(inbox: number): number[] {
    const { waiting } = this.all[inbox];
    return this.heads(waiting).map((at) => this.intern(waiting.toSpliced(at, 0, waiting[at])));
  }

  aged(inbox: number): number {
    const entry = this.all[inbox];
    if (entry.waiting.length === 0) return inbox;
    if (entry.aged < 0) {
      const { max } = this.scenario.delay;
      const older = entry.waiting.map(({ letter, age }) => ({
        letter,
        age: Math.min(age + 1, max),
      }));
      this.allowance.keepObjects(BYTES.aged * older.length);
      entry.aged = this.intern(older);
    }
    return entry.aged;
  }

  withoutSenders(inbox: number, isCut: (from: number) => boolean): number {
    const { waiting } = this.all[inbox];
    const kept = waiting.filter(({ letter }) => !isCut(letter.from));
    return kept.length === waiting.length ? inbox : this.intern(kept);
  }

  private learnAddition(inbox: number, id: number): number {
    const letter = this.letters[id];
    const { waiting } = this.all[inbox];
    const order = this.scenario.faults.reorder ? 'id' : 'from';
    const after = waiting.findLastIndex((other) => other.letter[order] <= letter[order]);
    const result =
      inbox === CLOSED ? CLOSED : this.intern(waiting.toSpliced(after + 1, 0, this.fresh[id]));
    this.additions.set(inbox, id, result);
    return result;
  }

  private learnNext(inbox: Inbox): readonly number[] {
    const { waiting } = inbox;
    const next: number[] = [];
    for (const at of this.heads(waiting)) {
      next.push(waiting[at].letter.id, this.intern(waiting.toSpliced(at, 1)));
    }
    return (inbox.next = exact(next));
  }

  /** The head of each channel or, without FIFO, the oldest of each kind of letter. */
  private heads(waiting: readonly Waiting[]): number[] {
    const group = this.scenario.faults.reorder ? 'id' : 'from';
    const heads: number[] = [];
    for (let at = 0; at < waiting.length; at++) {
      if (at === 0 || waiting[at].letter[group] !== waiting[at - 1].letter[group]) heads.push(at);
    }
    return this.punctual
      ? heads.filter((at) => waiting[at].age === this.scenario.delay.max)
      : heads;
  }

  private intern(waiting: readonly Waiting[]): number {
    let hash = 0;
    for (const { letter, age } of waiting) hash = Math.imul(hash + letter.id + 1, 0x9e3779b1) + age;
    hash >>>= 2;
    let clashes = 0;
    for (let id; (id = this.ids.get(hash, clashes)) >= 0; clashes++) {
      if (alike(this.all[id].waiting, waiting)) return id;
    }
    this.allowance.keepObjects(BYTES.inbox + BYTES.waiting * waiting.length);
    const urgent = waiting.some(({ age }) => age >= this.scenario.delay.max);
    this.ids.set(hash, clashes, this.all.length);
    return this.all.push({ waiting, next: undefined, aged: -1, urgent }) - 1;
  }
}

const alike = (a: readonly Waiting[], b: readonly Waiting[]): boolean =>
  a.length === b.length &&
  a.every(({ letter, age }, at) => letter === b[at].letter && age === b[at].age);
