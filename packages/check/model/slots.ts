import { IntList } from '../collections/int-list.js';
import { PairMap } from '../collections/pair-map.js';
import type { ResourceBudget } from '../limits.js';
import type { Inboxes, InFlightMessage } from './inboxes.js';

/** The fields of a slot's record. The last two belong to `EnabledTransitions`. */
const STATE = 0;
const INBOX = 1;
export const MOVES = 2;
export const BITS = 3;
export const SLOT_WORDS = 4;

/**
 * A slot is the state of a process together with its inbox, which is all that decides what the
 * process can do. This numbers the slots of all processes.
 */
export class SlotTable {
  readonly records: IntList;
  readonly additions: PairMap;
  private readonly ids: PairMap[];

  constructor(
    private readonly inboxes: readonly Inboxes[],
    budget: ResourceBudget,
  ) {
    this.records = new IntList(budget.tables);
    this.ids = inboxes.map(() => new PairMap(budget));
    this.additions = new PairMap(budget);
  }

  of(process: number, state: number, inbox: number): number {
    const known = this.ids[process].get(state, inbox);
    if (known >= 0) return known;
    const at = this.records.extend(SLOT_WORDS);
    this.records.values[at + STATE] = state;
    this.records.values[at + INBOX] = inbox;
    this.ids[process].set(state, inbox, at / SLOT_WORDS);
    return at / SLOT_WORDS;
  }

  get count(): number {
    return this.records.length / SLOT_WORDS;
  }

  state(slot: number): number {
    return this.records.values[slot * SLOT_WORDS + STATE];
  }

  inbox(slot: number): number {
    return this.records.values[slot * SLOT_WORDS + INBOX];
  }

  withState(process: number, slot: number, state: number): number {
    return this.of(process, state, this.inbox(slot));
  }

  withInbox(process: number, slot: number, inbox: number): number {
    return this.of(process, this.state(slot), inbox);
  }

  /** The slot with a message that has just been sent. */
  withMessage(process: number, slot: number, message: InFlightMessage): number {
    const known = this.additions.get(slot, message);
    return known >= 0 ? known : this.addMessage(process, slot, message);
  }

  /** The slot in which no message from a sender is `RECENT`. */
  settled(process: number, slot: number, sender: number): number {
    const inbox = this.inbox(slot);
    const settled = this.inboxes[process].settled(inbox, sender);
    return settled === inbox ? slot : this.withInbox(process, slot, settled);
  }

  /** For a message that `additions` lacks. */
  addMessage(process: number, slot: number, message: InFlightMessage): number {
    const next = this.withInbox(
      process,
      slot,
      this.inboxes[process].add(this.inbox(slot), message),
    );
    this.additions.set(slot, message, next);
    return next;
  }
}
