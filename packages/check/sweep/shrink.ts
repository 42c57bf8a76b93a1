import {
  budgetsOf,
  FAULT_KINDS,
  nodeOf,
  rolesOf,
  Setup,
  statesIn,
  type Fault,
  type MovePattern,
  type ResolvedScenario,
  type Step,
  type Violation,
} from '../../core/index.js';
import { mayStrike, scheduledFaultsOf } from '../../semantics/index.js';
import { canTake, isFault, patternOf, take, type Scheduler } from '../../sim/index.js';
import type { MemoizedRunner } from './memoized-runner.js';
import type { Coroutine } from '../time-slicing.js';

/** A failing run. */
export interface ShrinkCandidate {
  scenario: ResolvedScenario;
  steps: Step[];
  violation: Violation;
}

type Script = (MovePattern | Fault)[];

/** Shrinking stops after so many steps in all, with the smallest run that it has by then. */
const EFFORT_MAX = 3_000_000;
const SEEDS_PER_SCENARIO = 200;

/** Takes requests, faults and moves out of a failing run for as long as it still fails. */
export class Shrinker {
  best: ShrinkCandidate;
  private effort = 0;
  /** Leaving a message undelivered would break the bound on delays that timeouts rely on. */
  private timed: boolean;

  constructor(
    private readonly runs: MemoizedRunner,
    private readonly setup: Setup,
    seed: number,
  ) {
    this.timed = rolesOf(setup.algorithm)
      .flatMap(({ machine }) => statesIn(machine.root))
      .some(({ after }) => after.length > 0);
    this.best = this.attempt(setup, seed, (run) => this.finish(run))!;
  }

  *shrink(): Coroutine<void> {
    for (let size = Infinity; this.best.steps.length < size && this.effort < EFFORT_MAX;) {
      size = this.best.steps.length;
      yield* this.lightenScenario();
      if (!this.timed) yield* this.dropMoves();
      yield* this.reseed(new Setup(this.setup.algorithm, this.best.scenario), 1);
    }
  }

  private *lightenScenario(): Coroutine<void> {
    for (let nth = 0; this.effort < EFFORT_MAX;) {
      const scenario = lighter(this.best.scenario)[nth];
      if (!scenario) return;
      const setup = new Setup(this.setup.algorithm, scenario);
      const followed = !this.timed && this.follow(setup, scriptOf(this.best.steps));
      if (!followed && !(yield* this.reseed(setup, 0))) nth++;
    }
  }

  /** Whether another seed fails in at least `gain` fewer steps. */
  private *reseed(setup: Setup, gain: number): Coroutine<boolean> {
    for (let seed = 0; seed < SEEDS_PER_SCENARIO && this.effort < EFFORT_MAX; seed++) {
      const candidate = this.attempt(setup, seed, (run) => this.finish(run));
      if (this.offer(candidate, gain)) return true;
      yield;
    }
    return false;
  }

  /** Delta debugging: leaves out halves, then quarters, and at last single moves. */
  private *dropMoves(): Coroutine<void> {
    const setup = new Setup(this.setup.algorithm, this.best.scenario);
    for (let span = this.best.steps.length >> 1; span >= 1; span >>= 1) {
      for (let at = 0; at < this.best.steps.length && this.effort < EFFORT_MAX;) {
        if (!this.follow(setup, scriptOf(this.best.steps).toSpliced(at, span), 1)) at += span;
        yield;
      }
    }
  }

  /** Makes those of the moves that are possible, and then lets the run end with no more faults. */
  private follow(setup: Setup, script: Script, gain = 0): boolean {
    const candidate = this.attempt(setup, this.best.scenario.seed, (run) => {
      run.forgoFaults();
      for (const move of script) if (!run.ending && canTake(run, move)) take(run, move);
      if (this.best.violation.kind === 'liveness') this.finish(run);
    });
    return this.offer(candidate, gain);
  }

  private finish(run: Scheduler): void {
    const stepsMax = this.best?.steps.length ?? Infinity;
    while (run.engine.steps <= stepsMax && run.advance());
  }

  private attempt(
    setup: Setup,
    seed: number,
    drive: (run: Scheduler) => void,
  ): ShrinkCandidate | undefined {
    const steps: Step[] = [];
    const run = this.runs.start(seed, setup, [{ stepped: (step) => steps.push(step) }]);
    drive(run);
    this.effort += steps.length + setup.members.length;
    this.timed ||= steps.some(({ kind }) => kind === 'timeout');
    const { violation } = run.outcome();
    return violation && { scenario: { ...setup.scenario, seed }, steps, violation };
  }

  /** Keeps a run that breaks the same property in at least `gain` fewer steps. */
  private offer(candidate: ShrinkCandidate | undefined, gain: number): boolean {
    const { violation, steps } = this.best;
    if (candidate?.violation.property !== violation.property) return false;
    if (candidate.steps.length > steps.length - gain) return false;
    if (overspends(candidate)) return false;
    this.best = candidate;
    return true;
  }
}

/** A script can make faults that its scenario no longer allows. */
function overspends({ scenario, steps }: ShrinkCandidate): boolean {
  const allowed = [...budgetsOf(scenario), ...scheduledFaultsOf(scenario)].map((budget) => ({
    ...budget,
  }));
  return steps.some((step) => {
    const kind = 'early' in step ? 'early' : step.kind;
    if (!FAULT_KINDS.some((fault) => fault === kind)) return false;
    const victim = 'to' in step ? step.to : nodeOf(step);
    const [budget] = allowed
      .filter(
        (each) =>
          each.kind === kind && each.count > 0 && (victim === undefined || mayStrike(each, victim)),
      )
      .sort((a, b) => (a.targets?.length ?? Infinity) - (b.targets?.length ?? Infinity));
    if (budget) budget.count--;
    return !budget;
  });
}

const scriptOf = (steps: readonly Step[]): Script =>
  steps
    .filter(({ automatic }) => !automatic)
    .map((step) => (isFault(step) ? step : patternOf(step)));

/** The scenario with one fault or some requests fewer. Someone still asks, or nothing would start. */
function lighter(scenario: ResolvedScenario): ResolvedScenario[] {
  const { requests, faults, nodes, down } = scenario;
  const fewerFaults = Object.entries(faults).flatMap(([key, count]) =>
    typeof count === 'number' ? { ...scenario, faults: { ...faults, [key]: count - 1 } } : [],
  );
  const fewerRequests = requests
    .flatMap((count, index) =>
      [...new Set([0, count >> 1, count - 1])]
        .filter((fewer) => fewer >= 0 && fewer < count)
        .map((fewer) => requests.with(index, fewer)),
    )
    .filter((counts) => counts.some((count, index) => count > 0 && !down.includes(nodes[index])));
  return [...fewerFaults, ...fewerRequests.map((counts) => ({ ...scenario, requests: counts }))];
}
