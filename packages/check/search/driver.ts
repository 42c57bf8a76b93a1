import { MachineError, QuorateError, suggest } from '../../core/index.js';
import { confirm, locate, neverTrue, type Counterexample } from '../report/counterexample.js';
import { fairCycle } from './cycles.js';
import { growth } from '../report/diagnosis.js';
import { canLeap, CannotLeap } from '../reduction/macro-steps.js';
import { LimitReached, type StopReason } from '../limits.js';
import { mayCycle } from '../reduction/local-cycles.js';
import type { Model } from '../model/model.js';
import { inBursts } from '../time-slicing.js';
import { FailureOnPath, shortestPath, type Path, type Task } from './paths.js';
import { Search, type SearchMode } from './search.js';

export interface Findings extends Partial<Counterexample> {
  /** Why the search did not finish, and what kept growing. */
  stopped?: { reason: StopReason; explanation: string };
}

/** A first look, breadth first, finds a shallow bug even behind a stage that never ends. */
const GLANCE_STATES = 2_000;

/** First learns whether anything is wrong, and only then pays for a shortest path to it. */
export class Inquiry {
  search: Search | undefined;
  private readonly glance = { states: 0 };

  constructor(
    private readonly model: Model,
    private readonly options: { cycles: boolean; reduction: boolean },
    private readonly report: (states: number) => void,
  ) {}

  get states(): number {
    return this.search?.finished
      ? this.search.states
      : Math.max(this.search?.states ?? 0, this.glance.states);
  }

  async conduct(): Promise<Findings> {
    const { model } = this;
    let stopped: Findings['stopped'];
    try {
      const shallow = await this.perform(this.look());
      if (shallow) return confirm(model, shallow);
      await this.perform(this.explore());
    } catch (error) {
      stopped = this.explain(error);
    }
    model.allowance.dropArrays();
    try {
      const found = await this.perform(this.counterexample());
      if (found) return { ...found, ...(stopped && { stopped }) };
    } catch (error) {
      const { reason, explanation } = this.explain(error);
      const known = 'A violation exists, but the search for the way to it did not finish.';
      return { stopped: { reason, explanation: `${known} ${explanation}` } };
    }
    const [hope] = model.verdicts.unwitnessed;
    return stopped ? { stopped } : hope ? { violation: neverTrue(hope.property) } : {};
  }

  private *look(): Task<Path | undefined> {
    const { model, glance } = this;
    const [first] = model.beginnings();
    const context = model.sites.flatMap(({ index }) => model.phaseOf(first.state, index).locals)[0];
    const keys = Object.keys({ ...context?.snapshot.context, ...model.setup.algorithm.bounds });
    const [unknown] = model.bounds.find(([key]) => context && !keys.includes(key)) ?? [];
    if (unknown !== undefined) {
      throw new QuorateError(
        `There is no context key "${unknown}" to bound. ${suggest(unknown, keys)}`,
      );
    }
    const options = { statesMax: GLANCE_STATES, tally: glance };
    return yield* shortestPath(model, this.starts(), (state) => this.isUnsafe(state), options);
  }

  private *explore(): Task<void> {
    try {
      yield* this.searchUntilSure();
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      // Breadth first, the same failure turns up again, with a path, unless a violation is nearer.
      this.model.allowance.dropArrays();
      this.search!.unsafe = Boolean(yield* this.pathTo((state) => this.isUnsafe(state)));
      if (!this.search!.unsafe) throw error;
    }
  }

  /** Tries the cheapest search first, and a fuller one only for what that leaves open. */
  private *searchUntilSure(): Task<void> {
    const { model } = this;
    const { verdicts } = model;
    const cycles = this.options.cycles && verdicts.hasLiveness;
    // Moves that raise a mark do not commute, and an endless algorithm is sure to have cycles.
    if (
      !this.options.reduction ||
      verdicts.tracksRises ||
      (cycles && model.setup.algorithm.endless)
    ) {
      yield* this.run(cycles ? 'cycles' : 'plain');
      return;
    }
    const leapt = canLeap(model) && (yield* this.run('leap'));
    if (!leapt) yield* this.run('sleep');
    if (!this.search!.finished || this.search!.stuck) return;
    if (cycles && mayCycle(model)) yield* this.run('cycles');
    else if (leapt && verdicts.unwitnessed.length > 0) yield* this.run('sleep');
  }

  /** Whether the search was fit for the model. */
  private *run(mode: SearchMode): Task<boolean> {
    this.model.allowance.dropArrays();
    this.search = new Search(this.model, mode);
    try {
      yield* this.search.run();
      return true;
    } catch (error) {
      if (error instanceof CannotLeap) return false;
      throw error;
    }
  }

  private *counterexample(): Task<Counterexample | undefined> {
    const { model } = this;
    const { unsafe, stuck, starving } = this.search ?? {};
    const unmet = (state: Int32Array): boolean => model.verdicts.unmet(state) !== undefined;
    if (unsafe) return confirm(model, (yield* this.pathTo((state) => this.isUnsafe(state)))!);
    if (stuck) {
      return confirm(
        model,
        (yield* this.pathTo((state) => model.expand(state).atRest && unmet(state)))!,
      );
    }
    if (!starving) return undefined;
    const path = (yield* this.pathTo((state) => starving.indexOf(state) >= 0 && unmet(state)))!;
    return confirm(model, path, yield* fairCycle(model, starving, path.end));
  }

  private isUnsafe(state: Int32Array): boolean {
    return this.model.verdicts.broken(state) !== undefined;
  }

  private pathTo(isGoal: (state: Int32Array) => boolean): Task<Path | undefined> {
    return shortestPath(this.model, this.starts(), isGoal);
  }

  private *starts(): Generator<Int32Array> {
    for (const { state } of this.model.beginnings()) yield state;
  }

  private perform<Result>(task: Task<Result>): Promise<Result> {
    return inBursts(task, () => {
      this.model.allowance.assertTimeLeft();
      this.report(this.states);
    });
  }

  private explain(error: unknown): NonNullable<Findings['stopped']> {
    if (error instanceof FailureOnPath) throw locate(this.model, error);
    if (!(error instanceof LimitReached)) throw error;
    const { reason, message } = error;
    return { reason, explanation: `The search stopped at ${message}. ${growth(this.model)}` };
  }
}
