import { IntList } from '../collections/int-list.js';
import { PairMap } from '../collections/pair-map.js';
import { StateSet } from '../collections/state-set.js';
import type { ArrayBudget } from '../limits.js';
import { MoveLists } from '../moves/move-lists.js';
import { PlainMoves } from '../moves/plain-moves.js';
import { MOVES, SLOT_WORDS } from '../model/slots.js';
import { Successors } from '../model/successors.js';
import { ALL_PROCESSES, AwakeMoves, HAS_VISIBLE_MOVE } from '../reduction/awake-moves.js';
import { smallestSet } from '../reduction/smallest-set.js';

const SHOWN_MAX = 1_000_000;

/** The tables that threads read. Only the main thread writes them, and only between two rounds. */
export interface SharedTables {
  slotRecords: IntList;
  moves: IntList;
  transitions: IntList;
  additions: PairMap;
  observed: PairMap;
  /** By slot: how it appears to the safety properties, or 0 if the other tables may not know it yet. */
  appearances: IntList;
  /** By environment: 1 if it is known to be quiet. */
  quiet: IntList;
  /** Those of `PersistentSets` and `DeadMessages`, if they are used. */
  needs: IntList | undefined;
  pruned: IntList | undefined;
}

export type TableArrays = Partial<Record<keyof SharedTables, Int32Array>>;

/** What a thread is told of the reduced model. */
export interface Knowledge {
  sleeps: boolean;
  operationBits: number;
  /** The tables that have moved since it was last told. */
  arrays: TableArrays;
}

/** Expands states as a reduced model does, as far as its tables already say how. It has no machines. */
export class Replica {
  private readonly tables: SharedTables;
  private readonly successors: Successors;
  private readonly lists: MoveLists;
  private readonly awake: AwakeMoves;
  private readonly maker: PlainMoves;
  /** The appearances of the states that this thread has had the main one judge. */
  private readonly shown: StateSet;
  private readonly key: Int32Array;
  private sleeps = false;
  private hasMissed = false;

  constructor(
    width: number,
    private readonly budget: ArrayBudget,
  ) {
    const list = (): IntList => new IntList(budget);
    const map = (): PairMap => new PairMap({ tables: budget });
    const tables = (this.tables = {
      slotRecords: list(),
      moves: list(),
      transitions: list(),
      additions: map(),
      observed: map(),
      appearances: list(),
      quiet: list(),
      needs: undefined,
      pruned: undefined,
    });
    this.successors = new Successors(width);
    this.lists = new MoveLists(tables.slotRecords, tables.moves);
    this.awake = new AwakeMoves(this.lists, tables.transitions);
    const { moves, transitions, additions, observed } = tables;
    this.maker = new PlainMoves({ moves, transitions, additions, observed }, this.successors, {
      addMessage: this.miss,
      observe: this.miss,
    });
    this.shown = new StateSet(width, budget);
    this.key = new Int32Array(width);
  }

  learn({ sleeps, operationBits, arrays }: Knowledge): void {
    this.sleeps = sleeps;
    this.awake.operationBits = operationBits;
    for (const [name, values] of Object.entries(arrays))
      (this.tables[name as 'needs'] ??= new IntList(this.budget)).values = values;
  }

  /** Nothing, if the state takes a machine or a property to expand or to judge. */
  expand(state: Int32Array, asleep: number): Successors | undefined {
    const { tables, lists, successors, key, shown } = this;
    const last = state.length - 1;
    if (!tables.quiet.values[(key[last] = state[last])]) return undefined;
    let possible = 0;
    for (let process = 0; process < last; process++) {
      if (!(key[process] = tables.appearances.values[state[process]])) return undefined;
      // The main thread forgets its lists when it works out the way to a violation.
      if (tables.slotRecords.values[state[process] * SLOT_WORDS + MOVES] === 0) return undefined;
      possible |= lists.bits(state[process]);
    }
    if (shown.size > SHOWN_MAX) shown.clear();
    const isNew = shown.size === shown.add(key, 0);
    if (isNew || (possible & HAS_VISIBLE_MOVE) === 0) return undefined;
    this.hasMissed = false;
    successors.count = 0;
    const chosen = tables.needs && smallestSet(lists, tables.needs, state);
    this.awake.add(this.maker, state, this.sleeps ? asleep : 0, possible, chosen || ALL_PROCESSES);
    if (tables.pruned) successors.replaceSlots(tables.pruned, this.miss);
    return this.hasMissed ? undefined : successors;
  }

  private readonly miss = (): number => {
    this.hasMissed = true;
    return 0;
  };
}
