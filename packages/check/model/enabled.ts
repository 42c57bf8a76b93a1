import { BITS, CELL_WORDS, MOVES, type Cells } from './slots.js';
import { BIT, NEXT, SILENT, type Edge, type Edges } from './transitions.js';
import { IntList } from '../collections/int-list.js';
import { CannotLeap } from '../reduction/macro-steps.js';
import type { Allowance } from '../limits.js';
import type { Site } from './process-model.js';
import { NEVER_ASLEEP } from '../reduction/sleep-sets.js';

/** A listing is its number of moves, and then for each its sleep bits, its edge and the next cell. */
export const MOVE_WORDS = 3;

/** Beside a cell's sleep bits: it has a move, and no silent deliveries end that. */
export const RESTLESS = NEVER_ASLEEP << 1;

const UNLISTED = 0;
/** In place of an edge: no move, but a cell without moves to which silent deliveries lead. It has no bits. */
const REST = -1;
/** Past these, one cell's leaps would hold the search up, or fill the stack. */
const LEAP_LIMITS = { moves: 1_000, depth: 200, cells: 200_000 } as const;

/** The moves of each cell, worked out once: single edges, or else leaps. */
export class Listings {
  readonly moves: IntList;
  private leaping = false;
  /** Pairs of an edge and the next cell, for the cells that are being listed. */
  private readonly steps: IntList;
  private cellsLeft = 0;

  constructor(
    private readonly sites: readonly Site[],
    private readonly edges: Edges,
    private readonly cells: Cells,
    allowance: Allowance,
  ) {
    this.moves = new IntList(allowance);
    this.steps = new IntList(allowance);
    this.moves.push(UNLISTED);
  }

  setLeaping(leaping: boolean): void {
    if (leaping === this.leaping) return;
    this.leaping = leaping;
    this.moves.length = 1;
    const { values, length } = this.cells.records;
    for (let at = MOVES; at < length; at += CELL_WORDS) values[at] = UNLISTED;
  }

  /** Lists a cell's moves if need be, and returns `bits`. */
  prepare(site: number, cell: number): number {
    if (this.movesAt(cell) === UNLISTED) {
      this.steps.length = 0;
      this.cellsLeft = LEAP_LIMITS.cells;
      this.list(site, cell, 0);
    }
    return this.bits(cell);
  }

  /** The sleep bits of all its moves, and `RESTLESS`. */
  bits(cell: number): number {
    return this.cells.records.values[cell * CELL_WORDS + BITS];
  }

  movesAt(cell: number): number {
    return this.cells.records.values[cell * CELL_WORDS + MOVES];
  }

  /** The cells with no move to which silent deliveries lead from a listed one. */
  restsAfter(cell: number): number[] {
    const { values } = this.moves;
    const first = this.movesAt(cell) + 1;
    const rests: number[] = [];
    for (let move = first; move < first + values[first - 1] * MOVE_WORDS; move += MOVE_WORDS) {
      if (values[move + 1] === REST) rests.push(values[move + 2]);
    }
    return rests;
  }

  private isSilent(edge: Edge): boolean {
    return this.leaping && this.edges.get(edge, SILENT) === 1;
  }

  private pushSteps(index: number, cell: number): void {
    const site = this.sites[index];
    const phase = site.phases[this.cells.phase(cell)];
    const inbox = this.cells.inbox(cell);
    const own = site.ownMoves(phase);
    for (let nth = 0; nth < own.length; nth++) this.pushStep(index, own[nth], inbox);
    if (!phase.listens) return;
    const next = site.inboxes.nextOf(inbox);
    for (let nth = 0; nth < next.length; nth += 2) {
      this.pushStep(index, site.receive(phase, next[nth]), next[nth + 1]);
    }
  }

  private pushStep(site: number, edge: Edge, inbox: number): void {
    this.steps.push(edge);
    this.steps.push(this.cells.of(site, this.edges.get(edge, NEXT), inbox));
  }

  private list(site: number, cell: number, depth: number): void {
    if (depth > LEAP_LIMITS.depth || this.cellsLeft-- === 0) throw new CannotLeap();
    const { steps, moves } = this;
    const first = steps.length;
    this.pushSteps(site, cell);
    const end = steps.length;
    let bits = end > first ? RESTLESS : 0;
    for (let step = first; step < end; step += 2) {
      if (!this.isSilent(steps.values[step])) continue;
      const next = steps.values[step + 1];
      if (this.movesAt(next) === UNLISTED) this.list(site, next, depth + 1);
      bits &= this.bits(next);
    }
    const at = moves.extend(1);
    if (end === first) this.addMove(0, REST, cell);
    for (let step = first; step < end; step += 2) {
      const edge = steps.values[step];
      const bit = this.edges.get(edge, BIT) || NEVER_ASLEEP;
      bits |= this.isSilent(edge)
        ? this.addLeaps(at, bit, steps.values[step + 1])
        : this.addMove(bit, edge, steps.values[step + 1]);
    }
    moves.values[at] = (moves.length - at - 1) / MOVE_WORDS;
    steps.length = first;
    this.cells.records.values[cell * CELL_WORDS + MOVES] = at;
    this.cells.records.values[cell * CELL_WORDS + BITS] = bits;
  }

  /** Adds to the listing at `at` the leaps that begin with a silent delivery into `cell`. */
  private addLeaps(at: number, bit: number, cell: number): number {
    const { moves } = this;
    const first = this.movesAt(cell) + 1;
    const end = first + moves.values[first - 1] * MOVE_WORDS;
    const known = moves.length;
    if (known - at > LEAP_LIMITS.moves * MOVE_WORDS) throw new CannotLeap();
    let added = 0;
    for (let leap = first; leap < end; leap += MOVE_WORDS) {
      const { values } = moves;
      const edge = values[leap + 1];
      const next = values[leap + 2];
      let twin = at + 1;
      while (twin < known && (values[twin + 1] !== edge || values[twin + 2] !== next)) {
        twin += MOVE_WORDS;
      }
      // A bit stands for the first message of a channel, so it cannot vouch for the second.
      const bits = values[leap] | (values[leap] & bit ? NEVER_ASLEEP : bit);
      if (twin === known) added |= this.addMove(edge === REST ? 0 : bits, edge, next);
    }
    return added;
  }

  private addMove(bits: number, edge: Edge, next: number): number {
    const at = this.moves.extend(MOVE_WORDS);
    const { values } = this.moves;
    values[at] = bits;
    values[at + 1] = edge;
    values[at + 2] = next;
    return bits;
  }
}
