/**
 * Macro steps. A delivery is invisible if it sends nothing, ends no operation, and changes nothing
 * that a safety property reads or a monitor hears. No other process can tell when it happens, so
 * every run can be reordered to put it right before the next visible move of its process. A macro
 * step is such a move together with the invisible deliveries before it, and the states in between
 * are left out. It is asleep when all its moves are.
 *
 * This still finds every broken safety property and every transition of every process. It finds every
 * terminal state too, by asking where invisible deliveries alone can lead. It is unsound beside
 * anything that can see a delivery: time, a partition, or a property that reads the messages.
 */
import { MOVE_WORDS } from '../model/enabled.js';
import type { Model } from '../model/model.js';
import type { ProcessModel } from '../model/process-model.js';
import { detectionsAt } from '../model/process-moves.js';
import { KIND, type Successors } from '../model/successors.js';
import {
  END,
  FROM,
  KIND_OF,
  NEXT,
  OBSERVED,
  PROGRESS,
  SENDS,
  type LocalTransition,
} from '../model/transitions.js';
import { SearchOutdated } from './reduction.js';
import { HAS_VISIBLE_MOVE, NEVER_ASLEEP, SleepSets } from './sleep-sets.js';

/** In place of a transition: marks a slot without moves to which invisible deliveries alone lead. */
const TERMINAL = -1;
/** Past these, one slot's macro steps would hold the search up, or fill the stack. */
const LIMITS = { moves: 1_000, depth: 200, slots: 200_000 } as const;
const CLOSURES_MAX = 2_000_000;
const BYTES_PER_CLOSURE = 80;

/** The faults that a process's invisible deliveries can make a difference to. */
const PROCESS_FAULTS = ['crash', 'restart', 'pause'] as const;

export const canMergeSteps = ({ options, properties }: Model): boolean =>
  !properties.readSet.isOpaque && options.allowances.every(({ kind }) => kind !== 'partition');

export class MacroSteps extends SleepSets {
  private slotsLeft = 0;
  private readonly readSetVersion = this.model.properties.readSet.version;
  private readonly closures = new Map<number, readonly number[]>();

  override slotsWithin(process: number, slot: number): readonly number[] {
    let closure = this.closures.get(slot);
    if (!closure) {
      const { enabled, budget } = this.model;
      const found = new Set([slot]);
      for (const each of found) {
        enabled.steps.length = 0;
        enabled.pushSteps(process, each);
        const { values, length } = enabled.steps;
        for (let step = 0; step < length; step += 2)
          if (this.isInvisible(process, values[step])) found.add(values[step + 1]);
      }
      budget.chargeArrays(BYTES_PER_CLOSURE + 8 * found.size);
      if (this.closures.size === CLOSURES_MAX) this.closures.clear();
      this.closures.set(slot, (closure = [...found]));
    }
    return closure;
  }

  override hasTerminal(state: Int32Array, passes: (terminal: Int32Array) => boolean): boolean {
    const { model } = this;
    const hasNoDetection = (): boolean =>
      !model.faulty ||
      model.processes.every(
        (each) =>
          !model.stateOf(state, each.index).canReceive ||
          detectionsAt(model, state, each).length === 0,
      );
    if (!this.mayTerminate) return false;
    const from = (process: number): boolean => {
      if (process === this.model.environmentAt) return hasNoDetection() && passes(state);
      const slot = state[process];
      const found = this.terminalsAfter(slot).some(
        (end) => ((state[process] = end), from(process + 1)),
      );
      state[process] = slot;
      return found;
    };
    return from(0);
  }

  /** A message can be lost or copied wherever it stands. What else befalls a process may follow its invisible deliveries. */
  protected override addEnvironmentMoves(
    state: Int32Array,
    at: readonly ProcessModel[] | undefined,
  ): Successors {
    const { model } = this;
    const { environments } = model;
    model.addEnvironmentMoves(state, { at, anyMessage: true });
    const canFail = environments.all[state[model.environmentAt]].open.some((index) =>
      PROCESS_FAULTS.some((kind) => kind === environments.allowances[index].kind),
    );
    for (const process of at ?? model.processes) {
      const { index } = process;
      if (!canFail && !process.program.hearsDetector) continue;
      for (const slot of this.slotsWithin(index, state[index])) {
        if (slot === state[index]) continue;
        model.addEnvironmentMoves(model.builder.after(state, index, slot), {
          at: [process],
          kinds: PROCESS_FAULTS,
        });
      }
    }
    return model.successors;
  }

  protected override list(process: number, slot: number): void {
    if (this.model.properties.readSet.version !== this.readSetVersion) throw new SearchOutdated();
    this.slotsLeft = LIMITS.slots;
    this.listFrom(process, slot, 0);
  }

  private terminalsAfter(slot: number): number[] {
    const { enabled } = this.model;
    const { values } = enabled.moves;
    const first = enabled.listAt(slot) + 1;
    const terminals: number[] = [];
    for (let move = first; move < first + values[first - 1] * MOVE_WORDS; move += MOVE_WORDS) {
      if (values[move + 1] === TERMINAL) terminals.push(values[move + 2]);
    }
    return terminals;
  }

  private isInvisible(process: number, transition: LocalTransition): boolean {
    const { values } = this.model.transitions.records;
    return (
      values[transition + KIND_OF] === KIND.deliver &&
      values[transition + END] === transition + SENDS &&
      values[transition + PROGRESS] === 0 &&
      values[transition + OBSERVED] === 0 &&
      this.model.properties.lookAlike(process, values[transition + FROM], values[transition + NEXT])
    );
  }

  private listFrom(process: number, slot: number, depth: number): void {
    if (depth > LIMITS.depth || this.slotsLeft-- === 0) throw new SearchOutdated('macro-steps');
    const { enabled } = this.model;
    const { steps } = enabled;
    const first = steps.length;
    enabled.pushSteps(process, slot);
    const end = steps.length;
    let bits = end > first ? HAS_VISIBLE_MOVE : 0;
    for (let step = first; step < end; step += 2) {
      if (!this.isInvisible(process, steps.values[step])) continue;
      const next = steps.values[step + 1];
      // Its complement marks the transition as invisible for the second pass.
      steps.values[step] = ~steps.values[step];
      if (!enabled.isListed(next)) this.listFrom(process, next, depth + 1);
      bits &= enabled.bits(next);
    }
    const list = enabled.open();
    if (end === first) enabled.add(0, TERMINAL, slot);
    for (let step = first; step < end; step += 2) {
      const [transition, next] = [steps.values[step], steps.values[step + 1]];
      if (transition < 0) {
        bits |= this.addMacroSteps(list, this.bitOf(process, ~transition), next);
      } else {
        const bit = this.bitOf(process, transition);
        enabled.add(bit, transition, next);
        bits |= bit;
      }
    }
    steps.length = first;
    enabled.close(slot, list, bits);
  }

  /** Adds to a list the macro steps that begin with an invisible delivery into `slot`. */
  private addMacroSteps(list: number, bit: number, slot: number): number {
    const { enabled } = this.model;
    const { moves } = enabled;
    const first = enabled.listAt(slot) + 1;
    const end = first + moves.values[first - 1] * MOVE_WORDS;
    const known = moves.length;
    if (known - list > LIMITS.moves * MOVE_WORDS) throw new SearchOutdated('macro-steps');
    let added = 0;
    for (let move = first; move < end; move += MOVE_WORDS) {
      const { values } = moves;
      const transition = values[move + 1];
      const next = values[move + 2];
      let same = list + 1;
      while (same < known && (values[same + 1] !== transition || values[same + 2] !== next))
        same += MOVE_WORDS;
      if (same < known) continue;
      // A bit stands for the first message of a channel, so it says nothing of the second.
      const bits =
        transition === TERMINAL ? 0 : values[move] | (values[move] & bit ? NEVER_ASLEEP : bit);
      enabled.add(bits, transition, next);
      added |= bits;
    }
    return added;
  }
}
