import { MachineError } from '../../core/index.js';
import { specificationOf } from '../../semantics/index.js';
import { LimitReached, type StopReason } from '../limits.js';
import { KeptGrowing } from '../model/growth.js';
import type { Model, StateSpace } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import { mayCycle } from '../reduction/local-cycles.js';
import { canMergeSteps, MacroSteps, ReductionInapplicable } from '../reduction/macro-steps.js';
import { SleepSets } from '../reduction/sleep-sets.js';
import { ZoneInclusion } from '../reduction/zone-inclusion.js';
import { attachPath, replayAndVerify, type Counterexample } from '../report/counterexample.js';
import { growth } from '../report/diagnosis.js';
import { runTimeSliced, type Coroutine } from '../time-slicing.js';
import { fairCycle } from './cycles.js';
import { FailureOnPath, shortestPath, type Path, type PathOptions } from './paths.js';
import { Search } from './search.js';

export interface SearchOutcome extends Partial<Counterexample> {
  /** Why the search did not finish, and what kept growing. */
  stopped?: { reason: StopReason | 'bound'; explanation: string };
}

/** A short breadth-first search comes first, to find a shallow bug even behind a layer that never ends. */
const SHALLOW_STATES = 2_000;

/** Chooses the searches. It first learns whether anything is wrong, and only then looks for a shortest path. */
export class CheckDriver {
  search: Search | undefined;
  private readonly shallow = { states: 0 };

  constructor(
    private readonly model: Model,
    readonly options: { cycles: boolean; reduction: boolean },
    private readonly report: (states: number) => void,
  ) {}

  get states(): number {
    return this.search?.finished
      ? this.search.states
      : Math.max(this.search?.states ?? 0, this.shallow.states);
  }

  async run(): Promise<SearchOutcome> {
    const { model } = this;
    let stopped: SearchOutcome['stopped'];
    try {
      const path = await this.perform(
        this.pathTo(this.isUnsafe, { statesMax: SHALLOW_STATES, tally: this.shallow }),
      );
      if (path) return this.confirm(path);
      await this.perform(this.explore());
    } catch (error) {
      stopped = this.explain(error);
    }
    model.budget.releaseArrays();
    try {
      const found = await this.perform(this.counterexample());
      if (found) return { ...found, ...(stopped && { stopped }) };
    } catch (error) {
      const { reason, explanation } = this.explain(error);
      const known = 'A violation exists, but the search for the way to it did not finish.';
      return { stopped: { reason, explanation: `${known} ${explanation}` } };
    }
    this.audit();
    return stopped ? { stopped } : {};
  }

  private confirm(path: Path, cycle?: Path): Counterexample {
    this.audit();
    return replayAndVerify(this.model, path, cycle);
  }

  /** Tests what the search has taken on trust. */
  private audit(): void {
    const { setup, builder } = this.model;
    for (const claim of specificationOf(setup).claims) claim.assertPure();
    if (builder.counters?.used) builder.counters.audit();
  }

  private *explore(): Coroutine<void> {
    try {
      const { timed, properties } = this.model;
      const cycles = this.options.cycles && properties.liveness.length > 0;
      // A lone process has no interleavings to reduce.
      const isAlone = !timed && this.model.setup.algorithm.standalone;
      if (!this.options.reduction || isAlone) yield* this.visit(this.model, cycles);
      else yield* timed ? this.exploreTimed(cycles) : this.exploreUntimed(cycles);
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      // Breadth first, the same failure turns up again, with a path, unless a violation is nearer.
      this.model.budget.releaseArrays();
      this.search!.unsafe = Boolean(yield* this.pathTo(this.isUnsafe));
      if (!this.search!.unsafe) throw error;
    }
  }

  private *exploreTimed(cycles: boolean): Coroutine<void> {
    const { finished, deadlock, fairCycle } = yield* this.visit(
      new ZoneInclusion(this.model),
      cycles,
    );
    if (finished && !deadlock && fairCycle) yield* this.visit(this.model, true);
  }

  /** Tries the cheapest search first, and a fuller one only for what that leaves open. */
  private *exploreUntimed(cycles: boolean): Coroutine<void> {
    const { model } = this;
    // An endless algorithm is sure to have cycles, and a shift of counters concerns every process.
    const { endless, counters } = model.setup.algorithm;
    if (counters || (cycles && endless)) return void (yield* this.visit(model, cycles));
    const merged = canMergeSteps(model) && (yield* this.tryMacroSteps());
    if (!merged) yield* this.visit(new SleepSets(model), false);
    if (!this.search!.finished || this.search!.deadlock) return;
    if (cycles && mayCycle(model)) yield* this.visit(model, true);
    else if (merged && model.properties.unwitnessed.length > 0)
      yield* this.visit(new SleepSets(model), false);
  }

  /** Whether they were fit for the model. A property may only now have turned out to read the world. */
  private *tryMacroSteps(): Coroutine<boolean> {
    try {
      const { unsafe } = yield* this.visit(new MacroSteps(this.model), false);
      return unsafe || canMergeSteps(this.model);
    } catch (error) {
      if (error instanceof ReductionInapplicable) return false;
      throw error;
    }
  }

  private *visit(space: StateSpace, cycles: boolean): Coroutine<Search> {
    this.model.budget.releaseArrays();
    this.search = new Search(this.model, space, cycles);
    yield* this.search.run();
    return this.search;
  }

  private *counterexample(): Coroutine<Counterexample | undefined> {
    const { model } = this;
    const { unsafe, deadlock, fairCycle: component, finished } = this.search ?? {};
    const isUnmet = (state: Int32Array): boolean => model.properties.unmet(state) !== undefined;
    if (unsafe) return this.confirm((yield* this.pathTo(this.isUnsafe))!);
    if (deadlock) {
      return this.confirm(
        (yield* this.pathTo((state) => model.expand(state).isTerminal && isUnmet(state)))!,
      );
    }
    if (!component || (!finished && this.search!.space !== model)) return undefined;
    const isOnCycle = (state: Int32Array): boolean =>
      component.indexOf(state) >= 0 && isUnmet(state);
    const path = (yield* this.pathTo(isOnCycle, { space: model }))!;
    return this.confirm(path, yield* fairCycle(model, component, path.states.at(-1)!));
  }

  private readonly isUnsafe = (state: Int32Array): boolean =>
    this.model.properties.broken(state) !== undefined;

  private pathTo(
    isGoal: (state: Int32Array) => boolean,
    options: PathOptions = {},
  ): Coroutine<Path | undefined> {
    const { model } = this;
    const space =
      options.space ?? (model.timed && this.options.reduction ? new ZoneInclusion(model) : model);
    return shortestPath(model, this.starts(), isGoal, { ...options, space });
  }

  private *starts(): Generator<Int32Array> {
    for (const { state, progress } of this.model.initialStates())
      if (progress !== OUT_OF_BOUNDS) yield state;
  }

  private perform<Result>(work: Coroutine<Result>): Promise<Result> {
    return runTimeSliced(work, () => {
      this.model.budget.assertTimeLeft();
      this.report(this.states);
    });
  }

  private explain(error: unknown): NonNullable<SearchOutcome['stopped']> {
    if (error instanceof FailureOnPath) throw attachPath(this.model, error);
    if (!(error instanceof LimitReached)) throw error;
    const { reason, message } = error;
    if (error instanceof KeptGrowing) return { reason, explanation: message };
    return { reason, explanation: `The search stopped at ${message}. ${growth(this.model)}` };
  }
}
