import { IntList } from '../collections/int-list.js';
import type { Allowance } from '../limits.js';
import { PairMap } from '../collections/pair-map.js';
import type { Site } from './process-model.js';

/** The fields of a cell's record. The last two are kept by `Listings`. */
const PHASE = 0;
const INBOX = 1;
export const MOVES = 2;
export const BITS = 3;
export const CELL_WORDS = 4;

/**
 * A cell is a process's phase together with its inbox, which is all that decides what the process
 * can do. This numbers the cells of all processes.
 */
export class Cells {
  readonly records: IntList;
  private readonly ids: PairMap[];
  private readonly additions: PairMap;

  constructor(
    private readonly sites: readonly Site[],
    allowance: Allowance,
  ) {
    this.records = new IntList(allowance);
    this.ids = sites.map(() => new PairMap(allowance));
    this.additions = new PairMap(allowance);
  }

  of(site: number, phase: number, inbox: number): number {
    const known = this.ids[site].get(phase, inbox);
    if (known >= 0) return known;
    const at = this.records.extend(CELL_WORDS);
    this.records.values[at + PHASE] = phase;
    this.records.values[at + INBOX] = inbox;
    this.ids[site].set(phase, inbox, at / CELL_WORDS);
    return at / CELL_WORDS;
  }

  phase(cell: number): number {
    return this.records.values[cell * CELL_WORDS + PHASE];
  }

  inbox(cell: number): number {
    return this.records.values[cell * CELL_WORDS + INBOX];
  }

  withPhase(site: number, cell: number, phase: number): number {
    return this.of(site, phase, this.inbox(cell));
  }

  withInbox(site: number, cell: number, inbox: number): number {
    return this.of(site, this.phase(cell), inbox);
  }

  /** The cell with a letter that has just been sent. */
  withLetter(site: number, cell: number, letter: number): number {
    const known = this.additions.get(cell, letter);
    return known >= 0 ? known : this.learnAddition(site, cell, letter);
  }

  private learnAddition(site: number, cell: number, letter: number): number {
    const next = this.withInbox(site, cell, this.sites[site].inboxes.add(this.inbox(cell), letter));
    this.additions.set(cell, letter, next);
    return next;
  }
}
