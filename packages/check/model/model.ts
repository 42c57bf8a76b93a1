import type { JsonObject, Setup } from '../../core/index.js';
import { isCut } from '../../semantics/index.js';
import { product } from '../collections/product.js';
import type { ResourceBudget } from '../limits.js';
import type { Timing } from '../time/clocks.js';
import { EnabledTransitions, MOVE_WORDS, type Lister } from './enabled.js';
import { FaultMoves, type FaultScope } from './fault-moves.js';
import { CLOSED, EMPTY } from './inboxes.js';
import { MoveBuilder } from './move-builder.js';
import { addDetections, addOptionalMoves, addProcessMoves } from './process-moves.js';
import { PropertyEvaluator } from './properties.js';
import { KIND, type Successors } from './successors.js';
import { StateTables, type ModelOptions } from './tables.js';
import {
  DETAIL,
  END,
  KIND_OF,
  OBSERVED,
  PROGRESS,
  SENDS,
  type LocalTransition,
} from './transitions.js';

export interface InitialState {
  state: Int32Array;
  progress: number;
  /** The `arbitrary` inputs of each process. */
  inputs: JsonObject[];
  timing: Timing | undefined;
}

/** A graph of states. A model is one, and a reduction is a smaller one with the same verdicts. */
export interface StateSpace {
  /** The moves from a state, but for those in its sleep set. The next call overwrites them. */
  expand(state: Int32Array, asleep: number): Successors;
  /** Whether a state, or one that it stands for, breaks a safety property. */
  isUnsafe(state: Int32Array): boolean;
  /** Whether the state that was just expanded is, or stands for, a terminal one that passes a test. */
  hasTerminal(state: Int32Array, passes: (terminal: Int32Array) => boolean): boolean;
}

/** A system of processes as a graph, with every move that the semantics allows. */
export class Model extends StateTables implements StateSpace {
  readonly properties: PropertyEvaluator;
  readonly enabled: EnabledTransitions;
  readonly successors: Successors;
  readonly builder: MoveBuilder;
  readonly faulty: boolean;
  private readonly faults: FaultMoves;
  private readonly hasOptionalMoves: boolean;
  /** A process's move does more than change its slot and post its messages. */
  private readonly sideEffects: boolean;

  constructor(setup: Setup, budget: ResourceBudget, options: ModelOptions) {
    super(setup, budget, options);
    this.properties = new PropertyEvaluator(this);
    this.enabled = new EnabledTransitions(this);
    this.builder = new MoveBuilder(this);
    this.successors = this.builder.successors;
    this.faults = new FaultMoves(this, this.builder);
    this.faulty = options.allowances.length > 0;
    this.hasOptionalMoves = this.timed || setup.algorithm.standalone !== undefined;
    const pauses = options.allowances.some(({ kind }) => kind === 'pause');
    this.sideEffects =
      setup.algorithm.counters !== undefined ||
      this.environments.all[0].interruptible.includes(true) ||
      (pauses && setup.hearsDetector);
  }

  expand(state: Int32Array): Successors {
    this.builder.load(state);
    if (this.timed) addProcessMoves(this, this.builder, state);
    else this.addListedMoves(state);
    return this.addEnvironmentMoves(state);
  }

  isUnsafe(state: Int32Array): boolean {
    return this.properties.isUnsafe(state);
  }

  hasTerminal(state: Int32Array, passes: (terminal: Int32Array) => boolean): boolean {
    return this.successors.isTerminal && passes(state);
  }

  /** The initial states: one for each combination of the `arbitrary` inputs. */
  *initialStates(): Generator<InitialState> {
    const { setup, processes, builder, successors } = this;
    const down = setup.members.filter((id) => setup.scenario.down.includes(id));
    const choices = processes.map(({ id, index }) =>
      down.includes(id) ? [{}] : [...inputsOf(setup.openInputs(index))],
    );
    const nothing = new Int32Array(this.width);
    for (const { id, index } of processes)
      nothing[index] = this.slots.of(index, 0, down.includes(id) ? CLOSED : EMPTY);
    for (const inputs of product(choices)) {
      builder.load(nothing);
      builder.begin(KIND.ready, 0, 0);
      for (const model of processes) {
        if (!down.includes(model.id))
          builder.follow(
            model.index,
            model.undergo(model.states[0], {
              type: 'start',
              unreachable: down,
              extra: inputs[model.index],
            }),
          );
      }
      builder.end();
      yield {
        state: successors.state(0).slice(),
        progress: successors.progress(0),
        inputs,
        timing: builder.timing,
      };
    }
  }

  /** Adds a move from a slot's list. This is the hot path of every untimed search. */
  addListedMove(
    state: Int32Array,
    process: number,
    transition: LocalTransition,
    slot: number,
    asleep: number,
  ): void {
    if (this.sideEffects) return this.buildListedMove(process, transition, slot, asleep);
    const { successors, environmentAt } = this;
    const records = this.transitions.records.values;
    const at = successors.add(
      state,
      records[transition + KIND_OF],
      process,
      records[transition + DETAIL],
      records[transition + PROGRESS],
      asleep,
    );
    const { states } = successors;
    const environment = state[environmentAt];
    states[at + process] = slot;
    const end = records[transition + END];
    for (let send = transition + SENDS; send < end; send += 2) {
      const to = records[send];
      if (environment !== 0 && isCut(this.environments.all[environment].partitions, process, to))
        continue;
      states[at + to] = this.slots.withMessage(to, states[at + to], records[send + 1]);
    }
    const observed = records[transition + OBSERVED];
    if (observed !== 0)
      states[at + environmentAt] = this.environments.observe(environment, observed);
  }

  /** Adds the failure detector's reports, outside events and faults, which come after the processes' moves. */
  addEnvironmentMoves(state: Int32Array, scope?: FaultScope): Successors {
    if (this.faulty && this.setup.hearsDetector) {
      for (const model of scope?.at ?? this.processes)
        addDetections(this, this.builder, state, model);
    }
    if (this.hasOptionalMoves) addOptionalMoves(this, this.builder, state);
    if (this.faulty) this.faults.add(state, scope);
    return this.successors;
  }

  private buildListedMove(
    process: number,
    transition: LocalTransition,
    slot: number,
    asleep: number,
  ): void {
    const { builder, transitions } = this;
    builder.begin(
      transitions.get(transition, KIND_OF),
      process,
      transitions.get(transition, DETAIL),
      asleep,
    );
    builder.next[process] = slot;
    builder.follow(process, transition);
    builder.end();
  }

  private addListedMoves(state: Int32Array): void {
    const { enabled } = this;
    enabled.use(this.listAll);
    for (let process = 0; process < this.environmentAt; process++) {
      enabled.prepare(process, state[process]);
      const { values } = enabled.moves;
      const first = enabled.listAt(state[process]) + 1;
      const end = first + values[first - 1] * MOVE_WORDS;
      for (let move = first; move < end; move += MOVE_WORDS) {
        this.addListedMove(state, process, values[move + 1], values[move + 2], 0);
      }
    }
  }

  private readonly listAll: Lister = (process, slot) => {
    const { enabled } = this;
    enabled.pushSteps(process, slot);
    const list = enabled.open();
    const { values, length } = enabled.steps;
    for (let step = 0; step < length; step += 2) enabled.add(0, values[step], values[step + 1]);
    enabled.close(slot, list, 0);
  };
}

function* inputsOf(open: readonly [name: string, below: number][]): Generator<JsonObject> {
  const choices = open.map(([name, below]) =>
    Array.from({ length: below }, (_, value) => [name, value] as const),
  );
  for (const entries of product(choices)) yield Object.fromEntries(entries);
}
