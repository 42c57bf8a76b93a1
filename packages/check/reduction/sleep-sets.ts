/**
 * Sleep sets (Godefroid, 1990), for untimed models. Moves of different processes commute, so most
 * states can be reached in many orders, and a search needs only the first of them.
 *
 * Order the paths to a state as the layered search finds them: by their number of moves within the
 * last layer, then by the layer and the path from which they entered it, then move by move. The
 * least path to a state begins with the least path to its predecessor, and every state is found by
 * its least path. A move is asleep when bringing it forward, past moves of other processes, gives a
 * lesser path to the same state. Skipping it therefore loses no state. That is so for
 *
 * - a move within the layer, after a later-listed move or one that makes progress;
 * - an operation, right after an operation that makes more progress.
 *
 * Faults, the failure detector, a resumption and a move that a monitor hears do not commute with
 * other moves, so they never sleep.
 */
import { MOVE_WORDS, type Lister } from '../model/enabled.js';
import type { Model, StateSpace } from '../model/model.js';
import type { ProcessModel } from '../model/process-model.js';
import { KIND, KIND_NAMES, type Successors } from '../model/successors.js';
import { DETAIL, KIND_OF, OBSERVED, PROGRESS, type LocalTransition } from '../model/transitions.js';

const BITS = 29;
/** Stands for the moves that have no bit of their own. It is in no sleep set. */
export const NEVER_ASLEEP = 1 << BITS;
/** Beside a slot's bits: the process cannot come to rest without a move that others can see. */
export const HAS_VISIBLE_MOVE = NEVER_ASLEEP << 1;

const ALL_PROCESSES = -1;

export class SleepSets implements StateSpace {
  /** No process of the state that was just expanded has `HAS_VISIBLE_MOVE`. */
  protected mayTerminate = false;
  /** By process, then by action. Each action has a bit while there are bits left. */
  private readonly bits: number[][];
  private bitsUsed = 0;
  private operationBits = 0;

  /** Unless it `sleeps`, it only lists the moves for another reduction. */
  constructor(
    protected readonly model: Model,
    private readonly sleeps: boolean,
  ) {
    this.bits = model.processes.map(() => []);
  }

  /** Lists the moves of every process, and returns all their bits. */
  prepare(state: Int32Array): number {
    const { enabled, environmentAt } = this.model;
    enabled.use(this.lister);
    let possible = 0;
    for (let process = 0; process < environmentAt; process++)
      possible |= enabled.prepare(process, state[process]);
    return possible;
  }

  expand(state: Int32Array, sleepSet: number): Successors {
    const asleep = this.sleeps ? sleepSet : 0;
    const possible = this.prepare(state);
    this.model.builder.load(state);
    this.mayTerminate = (possible & HAS_VISIBLE_MOVE) === 0;
    if ((possible & ~(asleep | HAS_VISIBLE_MOVE)) !== 0)
      this.addAwakeMoves(state, asleep, possible, ALL_PROCESSES);
    return this.model.faulty ? this.addEnvironmentMoves(state, undefined) : this.model.successors;
  }

  /** The moves of a set of processes, given as bits. The state must have been prepared. */
  expandOnly(state: Int32Array, processes: number): Successors {
    const { model } = this;
    model.builder.load(state);
    this.addAwakeMoves(state, 0, 0, processes);
    if (!model.faulty) return model.successors;
    return this.addEnvironmentMoves(
      state,
      model.processes.filter(({ index }) => processes & (1 << index)),
    );
  }

  /** The slots that the moves listed for a slot pass through, itself included. */
  slotsWithin(_process: number, slot: number): readonly number[] {
    return [slot];
  }

  isUnsafe(state: Int32Array): boolean {
    return this.model.isUnsafe(state);
  }

  hasTerminal(state: Int32Array, passes: (terminal: Int32Array) => boolean): boolean {
    return this.mayTerminate && this.model.hasTerminal(state, passes);
  }

  protected addEnvironmentMoves(
    state: Int32Array,
    at: readonly ProcessModel[] | undefined,
  ): Successors {
    return this.model.addEnvironmentMoves(state, { at });
  }

  protected list(process: number, slot: number): void {
    const { enabled } = this.model;
    enabled.pushSteps(process, slot);
    const list = enabled.open();
    const { values, length } = enabled.steps;
    let bits = length > 0 ? HAS_VISIBLE_MOVE : 0;
    for (let step = 0; step < length; step += 2) {
      const bit = this.bitOf(process, values[step]);
      enabled.add(bit, values[step], values[step + 1]);
      bits |= bit;
    }
    enabled.close(slot, list, bits);
  }

  protected bitOf(process: number, transition: LocalTransition): number {
    const { transitions, inboxes, options } = this.model;
    const [kind, progress] = [
      transitions.get(transition, KIND_OF),
      transitions.get(transition, PROGRESS),
    ];
    // Only a single operation is sure to make less progress than any operation of a later process.
    const isOperation =
      kind === KIND.application &&
      progress !== 0 &&
      progress === options.weights.operations[process];
    if (
      (progress !== 0 && !isOperation) ||
      kind === KIND.resume ||
      transitions.get(transition, OBSERVED) !== 0
    ) {
      return NEVER_ASLEEP;
    }
    const detail = transitions.get(transition, DETAIL);
    const subject =
      kind !== KIND.deliver
        ? detail
        : this.model.setup.scenario.faults.reorder
          ? detail
          : inboxes[process].envelopes[detail].from;
    return (this.bits[process][subject * KIND_NAMES.length + kind] ??= this.newBit(isOperation));
  }

  private readonly lister: Lister = (process, slot) => this.list(process, slot);

  private newBit(isOperation: boolean): number {
    if (this.bitsUsed === BITS) return NEVER_ASLEEP;
    const bit = 1 << this.bitsUsed++;
    if (isOperation) this.operationBits |= bit;
    return bit;
  }

  private addAwakeMoves(
    state: Int32Array,
    asleep: number,
    possible: number,
    processes: number,
  ): void {
    const { model } = this;
    const { enabled } = model;
    const moves = enabled.moves.values;
    const records = model.transitions.records.values;
    const awake = ~(asleep | HAS_VISIBLE_MOVE);
    const sleepers = possible & (NEVER_ASLEEP - 1);
    const within = sleepers & ~this.operationBits;
    let listed = 0;
    for (let process = 0; process < model.environmentAt; process++) {
      const bits = enabled.bits(state[process]);
      if ((bits & awake) !== 0 && (processes & (1 << process)) !== 0) {
        // A process's own move may change all its others, so it wakes them.
        const afterStaying = (asleep | listed) & within & ~bits;
        const afterProgress = (listed | within) & sleepers & ~bits;
        const first = enabled.listAt(state[process]) + 1;
        const end = first + moves[first - 1] * MOVE_WORDS;
        for (let move = first; move < end; move += MOVE_WORDS) {
          if ((moves[move] & awake) === 0) continue;
          const transition = moves[move + 1];
          const stays = records[transition + PROGRESS] === 0;
          const sleeps =
            records[transition + KIND_OF] === KIND.resume
              ? 0
              : stays
                ? afterStaying
                : afterProgress;
          model.addListedMove(state, process, transition, moves[move + 2], sleeps);
        }
      }
      listed |= bits;
    }
  }
}
