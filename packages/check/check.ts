import {
  MachineError,
  QuorateError,
  Setup,
  suggest,
  type Algorithm,
  type FaultBudgets,
  type ResolvedScenario,
  type Scenario,
  type Verdict,
} from '../core/index.js';
import { confirm, locate, neverTrue, type Counterexample } from './counterexample.js';
import { fairCycle } from './cycles.js';
import { growth, unreached, type Unreached } from './diagnosis.js';
import { Allowance, LimitReached, type Limits, type StopReason } from './limits.js';
import { Model } from './model.js';
import { inBursts } from './pace.js';
import { FailureOnPath, shortestPath, type Path, type Task } from './paths.js';
import { Search } from './search.js';

export interface CheckOptions extends Scenario {
  /** Skip the search for starvation cycles. Deadlocks still count. */
  safety?: boolean;
  /** If false, every state is kept to the end. The verdict and the count are the same. */
  reduction?: boolean;
  /** In place of the algorithm's own bounds on these context keys. */
  bounds?: Readonly<Record<string, number>>;
  limits?: Limits;
  /** Stops the search, which then says `incomplete`. */
  signal?: AbortSignal;
  onProgress?(progress: { states: number; seconds: number }): void;
}

export interface CheckResult extends Partial<Counterexample> {
  verdict: Verdict;
  /** Distinct global states visited. A violation or a limit cuts the count short. */
  states: number;
  transitions: number;
  seconds: number;
  /** What was explored, with every default filled in. */
  scenario: ResolvedScenario;
  /** The names of the properties that were judged. */
  properties: string[];
  /** The declared bounds that cut the search: the verdict covers only runs within them. */
  bounds: Record<string, number>;
  /** Empty unless every state was visited. */
  unreached: Unreached;
  /** Why the search did not finish, and what kept growing. */
  stopped?: { reason: StopReason; explanation: string };
}

/** A first look, breadth first, finds a shallow bug even behind a stage that never ends. */
const GLANCE_STATES = 2_000;

/**
 * Explores every schedule of a scenario, and gives a shortest counterexample if there is one.
 *
 * @example
 * const { verdict } = await check(ricartAgrawala, { nodes: 3, faults: { reorder: true } });
 */
export async function check(
  algorithm: Algorithm,
  options: CheckOptions = {},
): Promise<CheckResult> {
  const { safety, reduction = true, bounds, limits, signal, onProgress, ...scenario } = options;
  const allowance = new Allowance(limits, signal);
  const allBounds = { ...algorithm.bounds, ...bounds } as Record<string, number>;
  const model = new Model(everySchedule(algorithm, scenario), allowance, {
    bounds: allBounds,
    staged: reduction,
  });
  const inquiry = new Inquiry(model, new Search(model, !safety), (states) =>
    onProgress?.({ states, seconds: allowance.seconds }),
  );
  const findings = await inquiry.conduct();
  return {
    verdict: findings.violation ? 'violated' : findings.stopped ? 'incomplete' : 'holds',
    states: inquiry.states,
    transitions: inquiry.search.transitions,
    seconds: allowance.seconds,
    scenario: model.setup.scenario,
    properties: model.setup.properties.map(({ name }) => name),
    bounds: Object.fromEntries([...model.exceeded].map((key) => [key, allBounds[key]])),
    unreached: inquiry.exhaustive ? unreached(model) : { states: [], transitions: [] },
    ...findings,
  };
}

/** Drops all that a scenario says about when. Its scheduled faults may strike at any time. */
function everySchedule(algorithm: Algorithm, scenario: Scenario): Setup {
  const given = new Setup(algorithm, { ...scenario, delay: scenario.delay ?? 1 }).scenario;
  const faults: FaultBudgets = { ...given.faults };
  for (const { kind } of [...given.schedule, ...given.order]) {
    if (kind === 'application' || kind === 'deliver' || kind === 'host' || kind === 'resume')
      continue;
    if (kind !== 'timeout') faults[kind] = (faults[kind] ?? 0) + 1;
  }
  const early = given.schedule.filter(({ kind }) => kind === 'timeout').length;
  faults.early = (faults.early ?? 0) + early;
  return new Setup(algorithm, { ...given, faults, schedule: [], order: [], until: {}, drift: 0 });
}

type Findings = Pick<CheckResult, 'violation' | 'trace' | 'stopped'>;

/** First learns whether anything is wrong, and only then pays for a shortest path to it. */
class Inquiry {
  exhaustive = false;
  private readonly glance = { states: 0 };

  constructor(
    private readonly model: Model,
    readonly search: Search,
    private readonly report: (states: number) => void,
  ) {}

  get states(): number {
    return Math.max(this.search.states, this.glance.states);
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
      yield* this.search.run();
      this.exhaustive =
        !this.search.unsafe && (this.model.verdicts.hasSafety || !this.search.stuck);
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      // Breadth first, the same failure turns up again, with a path, unless a violation is nearer.
      this.model.allowance.dropArrays();
      this.search.unsafe = Boolean(yield* this.pathTo((state) => this.isUnsafe(state)));
      if (!this.search.unsafe) throw error;
    }
  }

  private *counterexample(): Task<Counterexample | undefined> {
    const { model } = this;
    const { unsafe, stuck, starving } = this.search;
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
