import { MachineError } from '../../core/index.js';
import { specificationOf } from '../../semantics/index.js';
import { DEFAULT_LIMITS, LimitReached, type StopReason } from '../limits.js';
import { KeptGrowing } from '../local/growth.js';
import type { Model } from '../model/model.js';
import { ZoneInclusion } from '../reduction/zone-inclusion.js';
import { attachPath, replayAndVerify, type Counterexample } from '../report/counterexample.js';
import { growth } from '../report/diagnosis.js';
import { runTimeSliced, type Coroutine } from '../time-slicing.js';
import { fairCycle } from './cycles.js';
import { Exploration, type Coverage, type ExplorationOptions } from './exploration.js';
import { LateWalks, type Walk } from './late-walks.js';
import { FailureOnPath, shortestPath, type Path, type PathOptions } from './paths.js';
import { randomWalks } from './random-walks.js';
import { canAbstractTime, proveWithoutClocks } from './time-abstraction.js';

export interface SearchOutcome extends Partial<Counterexample> {
  /** Whether no counterexample to a property of its kind has fewer moves. */
  shortest?: boolean;
  /** Why the search did not finish, and what kept growing. */
  stopped?: { reason: StopReason | 'bound'; explanation: string };
}

export interface DriverOptions extends ExplorationOptions {
  onProgress(states: number): void;
  onViolation?(violation: Counterexample['violation']): void;
}

/** A short breadth-first search comes first, to find a shallow bug even behind a layer that never ends. */
const SHALLOW = { statesMax: 2_000, movesMax: 15_000 } as const;
/** A deadlock lies at the end of a run, so the search for the nearest one covers most of the graph. */
const SHORTER_DEADLOCK_STATES = 40_000;
/** A state with a zone takes about this many times as long as one without. */
const UNTIMED_SLICES_PER_TIMED = 8;
/** A shorter search ends within seconds, and knows exactly what is never reached. */
const LONG_TIMED_SEARCH_STATES = 50_000;

/** Runs the stages of a check. It first learns whether anything is wrong, and then looks for a shortest path. */
export class CheckDriver {
  /** The exploration, unless a proof without clocks has come first. */
  coverage: Coverage;
  private readonly exploration: Exploration;
  private readonly shallow = { states: 0, gaveUp: false };
  /** A counterexample from a random walk. It stands unless a shorter or a graver one is found. */
  private early: Counterexample | undefined;
  private readonly lateWalks: LateWalks | undefined;

  constructor(
    private readonly model: Model,
    readonly options: DriverOptions,
  ) {
    this.coverage = this.exploration = new Exploration(model, options);
    // Under a limit on states, the verdict must not depend on how far walks get in the time.
    const isUnlimited = model.budget.limits.states >= DEFAULT_LIMITS.states;
    if (options.isAutomatic && isUnlimited && model.properties.safety.length > 0)
      this.lateWalks = new LateWalks(model, (walk) => this.announce(walk));
  }

  get states(): number {
    const { search } = this.coverage;
    return search?.finished ? search.states : Math.max(search?.states ?? 0, this.shallow.states);
  }

  async run(): Promise<SearchOutcome> {
    let stopped: SearchOutcome['stopped'];
    try {
      const path = await this.perform(this.shallowPath());
      if (path) return { ...this.confirm(this.model, path), shortest: true };
      if (this.shallow.gaveUp && this.options.isAutomatic) await this.walk();
      if (!this.isDecidedEarly()) await this.perform(this.exploreUntilDecided());
    } catch (error) {
      stopped = this.explain(error);
    }
    this.model.budget.releaseArrays();
    try {
      const found = await this.perform(this.counterexample());
      if (found) return { ...found, ...(stopped && { stopped }) };
    } catch (error) {
      const { reason, explanation } = this.explain(error);
      const known = this.early
        ? 'A shorter counterexample may exist.'
        : 'A violation exists, but the search for the way to it did not finish.';
      return { ...this.early, stopped: { reason, explanation: `${known} ${explanation}` } };
    }
    this.audit();
    return stopped ? { stopped } : {};
  }

  /** Reductions that were asked for by name are the only search, so that each can be judged alone. */
  private *shallowPath(): Coroutine<Path | undefined> {
    const { isAutomatic, reductions } = this.options;
    if (!isAutomatic && reductions.size > 0) return undefined;
    return yield* this.pathTo(this.isUnsafe, { ...SHALLOW, tally: this.shallow });
  }

  private async walk(): Promise<void> {
    const [start] = this.model.startsWithinBounds();
    const { unsafe, deadlock, states } = await this.perform(randomWalks(this.model, start));
    const path = unsafe ?? deadlock;
    if (!path) return;
    this.shallow.states += states;
    this.announce({ model: this.model, path });
  }

  private announce({ model, path }: Walk): void {
    this.early = this.confirm(model, path);
    this.options.onViolation?.(this.early.violation);
  }

  private isUnsafeEarly(): boolean {
    return this.early?.violation.kind === 'safety';
  }

  /** A safety violation comes first, so a deadlock decides only where there can be none. */
  private isDecidedEarly(): boolean {
    return (
      this.early !== undefined &&
      (this.isUnsafeEarly() || this.model.properties.safety.length === 0)
    );
  }

  /** The search comes to the runs with faults last, so that is where walks pay. */
  private *exploreUntilDecided(): Coroutine<void> {
    const search = this.explore();
    for (const slice of this.model.faulty ? this.withWalks(search) : search) {
      if (this.isDecidedEarly()) return;
      yield slice;
    }
  }

  private withWalks<Result>(search: Coroutine<Result>): Coroutine<Result> {
    return this.lateWalks && !this.isUnsafeEarly() ? this.lateWalks.beside(search) : search;
  }

  private *explore(): Coroutine<void> {
    try {
      yield* this.exploreBoth();
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      // Breadth first, the same failure turns up again, with a path, unless a violation is nearer.
      this.model.budget.releaseArrays();
      const decisive = this.model.properties.safety.length > 0 ? 'unsafe' : 'deadlock';
      const path = yield* this.pathTo(decisive === 'unsafe' ? this.isUnsafe : this.isDeadlock);
      if (!path) throw error;
      this.exploration[decisive] = true;
    }
  }

  /** A timed search takes turns with one that leaves the clocks out, and the first proof counts. */
  private *exploreBoth(): Coroutine<void> {
    const { model, options, exploration } = this;
    const timed = exploration.run();
    if (!canAbstractTime(model)) return yield* timed;
    const isLong = (): boolean => !options.isAutomatic || this.states >= LONG_TIMED_SEARCH_STATES;
    const untimed = proveWithoutClocks(model, options, isLong);
    try {
      let proof = options.isAutomatic ? undefined : yield* untimed;
      // Only a timed run can show that something is possible.
      while (!proof || model.properties.unwitnessed.length > 0) {
        if (timed.next().done) return;
        yield;
        // A small model is better left to the timed search, which knows exactly what is never reached.
        const slices = this.shallow.gaveUp ? UNTIMED_SLICES_PER_TIMED : 0;
        for (let nth = 0; nth < slices && !proof; nth++) {
          const step = untimed.next();
          if (step.done) proof = step.value;
          else yield;
        }
      }
      this.coverage = proof;
    } finally {
      untimed.return(undefined);
      timed.return();
    }
  }

  private *counterexample(): Coroutine<SearchOutcome | undefined> {
    const { model, exploration, early } = this;
    if (exploration.unsafe || this.isUnsafeEarly()) {
      const path = (yield* this.withWalks(this.pathTo(this.isUnsafe)))!;
      return { ...this.confirm(model, path), shortest: true };
    }
    if (exploration.deadlock || early) {
      const tally = { states: 0 };
      const path = yield* this.pathTo(
        this.isDeadlock,
        early && { statesMax: SHORTER_DEADLOCK_STATES, tally },
      );
      this.shallow.states += tally.states;
      return { ...(path ? this.confirm(model, path) : early), shortest: path !== undefined };
    }
    const component = exploration.fairCycle;
    if (!component) return undefined;
    const isOnCycle = (state: Int32Array): boolean =>
      component.indexOf(state) >= 0 && model.properties.unmet(state) !== undefined;
    const path = (yield* this.pathTo(isOnCycle, { space: model }))!;
    return this.confirm(model, path, yield* fairCycle(model, component, path.states.at(-1)!));
  }

  private confirm(model: Model, path: Path, cycle?: Path): Counterexample {
    this.audit();
    return replayAndVerify(model, path, cycle);
  }

  /** Tests what the search has taken on trust. */
  private audit(): void {
    const { setup, builder } = this.model;
    for (const claim of specificationOf(setup).claims) claim.assertPure();
    if (builder.counters?.used) builder.counters.audit();
  }

  private readonly isUnsafe = (state: Int32Array): boolean => this.model.isUnsafe(state);

  private readonly isDeadlock = (state: Int32Array): boolean =>
    this.model.expand(state).isTerminal && this.model.properties.unmet(state) !== undefined;

  private pathTo(
    isGoal: (state: Int32Array) => boolean,
    options: PathOptions = {},
  ): Coroutine<Path | undefined> {
    const { model } = this;
    const includesZones = model.timed && this.options.reductions.has('zone-inclusion');
    const space = options.space ?? (includesZones ? new ZoneInclusion(model) : model);
    return shortestPath(model, model.startsWithinBounds(), isGoal, { ...options, space });
  }

  private perform<Result>(work: Coroutine<Result>): Promise<Result> {
    return runTimeSliced(work, () => {
      this.model.budget.assertTimeLeft();
      this.options.onProgress(this.states);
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
