import {
  QuorateError,
  ScenarioError,
  Setup,
  TRACE_FORMAT,
  TRACE_VERSION,
  type Algorithm,
  type Id,
  type InitialState,
  type Move,
  type MovePattern,
  type ProcessMove,
  type ResolvedScenario,
  type Scenario,
  type Step,
  type Trace,
  type Violation,
  type World,
} from '../core/index.js';
import { familyResult, type FamilyResult } from '../core/families/metrics.js';
import { LiveProcess, type Observer } from '../semantics/index.js';
import { MoveNotEnabledError, offer, possibleItems, take } from './scheduling/choice.js';
import { MetricsCollector, type Metrics } from './analysis/metrics.js';
import type { Status } from './engine/node.js';
import { Run, type Outcome } from './scheduling/scheduler.js';

export interface SystemOptions {
  /** Keep the steps. True by default; without them, a long run needs little memory. */
  trace?: boolean;
  observers?: readonly Observer[];
}

export interface Result extends Outcome, Metrics, FamilyResult {
  time: number;
  steps: number;
  /** In an endless algorithm, the time since which its liveness properties have held. */
  convergedAt: number | null;
}

/** A message on its channel. */
export type InFlight = Extract<ProcessMove, { kind: 'deliver' }> & { arrivesAt: number };

export const TRACE_STEPS_MAX = 5_000_000;

/** Live XState actors, joined by the mailbox router, on a virtual clock. */
export class Simulation {
  readonly scenario: ResolvedScenario;
  /** The steps so far, if the trace is kept. */
  readonly steps: Step[] = [];
  private readonly setup: Setup;
  private readonly course: Run;
  private readonly meter = new MetricsCollector();
  private readonly initial: InitialState[] = [];
  private readonly keepsTrace: boolean;
  /** The step of the move being made, ahead of the automatic ones that follow it. */
  private chosen: Step | undefined;
  private movesMade = 0;
  private cycle: Violation | undefined;

  constructor(
    readonly algorithm: Algorithm,
    scenario: Scenario = {},
    { trace = true, observers = [] }: SystemOptions = {},
  ) {
    this.setup = new Setup(algorithm, scenario);
    this.scenario = this.setup.scenario;
    this.keepsTrace = trace;
    this.course = new Run(this.setup, {
      seed: this.scenario.seed,
      spawn: (input) => new LiveProcess(algorithm.machine, input),
      observers: [this.recorder(), ...observers],
    });
  }

  get now(): number {
    return this.course.engine.now;
  }

  /** Makes the next move of the scenario's `order`, or else the seed's. Nothing, if the run is over. */
  step(): Step | undefined {
    const position = this.movesMade;
    if (position < this.scenario.order.length && !this.course.ending) {
      try {
        return this.take(this.scenario.order[position]);
      } catch (error) {
        if (!(error instanceof MoveNotEnabledError)) throw error;
        throw new ScenarioError(['order', position], error.message);
      }
    }
    this.chosen = undefined;
    if (this.course.advance()) this.movesMade++;
    return this.chosen;
  }

  /** Runs to the end. */
  run(): Result {
    while (this.step());
    return this.result();
  }

  /** Runs to the end at a pace that one can follow, or until `signal` aborts. */
  async play({
    stepMs = 500,
    signal,
  }: { stepMs?: number; signal?: AbortSignal } = {}): Promise<Result> {
    while (!signal?.aborted && this.step()) await pause(stepMs, signal);
    return this.result();
  }

  /** What can happen next, faults aside. The first is what the seed would choose. */
  moves(): ProcessMove[] {
    return possibleItems(this.course.engine).map((item) => offer(this.course, item));
  }

  /**
   * Makes one of `moves()`, a fault, or an application event of your own. It happens no later than
   * anything else that is due, unless you give a `time`. Throws `MoveNotEnabledError` if it cannot.
   */
  take(move: Move | MovePattern, time?: number): Step {
    this.chosen = undefined;
    take(this.course, move, time);
    this.movesMade++;
    return this.chosen!;
  }

  /** The live actor of a process. Subscribe to it, or read its snapshot. */
  actor(id: Id, section?: string): LiveProcess['actor'] | undefined {
    const { instances } = this.course.engine.node(id) ?? {};
    return (instances?.[this.sectionIndex(section)] as LiveProcess | undefined)?.actor;
  }

  status(id: Id): Status {
    return this.course.engine.node(id).status;
  }

  world(section?: string): World {
    return this.course.engine.world(this.sectionIndex(section));
  }

  inFlight(): InFlight[] {
    const { engine } = this.course;
    const envelopes = engine.router.inFlight().sort((a, b) => a.id - b.id);
    return envelopes.map((item) => ({ ...engine.moveOf(item), arrivesAt: item.time }) as InFlight);
  }

  /** The liveness property that is false at present, and why. */
  unmet(): Violation | undefined {
    const breach = this.course.engine.judge.unmet();
    return breach && this.course.explain(breach);
  }

  /** Records that the steps from `violation.cycleStart` on can repeat for ever. */
  closeCycle(violation: Violation): void {
    this.cycle = violation;
  }

  result(): Result {
    const { engine, steadySince } = this.course;
    const world = this.world();
    return {
      ...this.outcome(),
      time: engine.now,
      steps: engine.steps,
      ...this.meter.metrics(world),
      ...familyResult(world),
      convergedAt: steadySince ?? null,
    };
  }

  trace(): Trace {
    if (!this.keepsTrace) throw new QuorateError('This run was started with `trace: false`.');
    const { verdict, violation } = this.outcome();
    return {
      format: TRACE_FORMAT,
      version: TRACE_VERSION,
      algorithm: this.algorithm.name,
      family: this.setup.family.name,
      scenario: this.scenario,
      initial: this.initial,
      steps: [...this.steps],
      verdict,
      ...(violation && { violation }),
    };
  }

  private outcome(): Outcome {
    return this.cycle ? { verdict: 'violated', violation: this.cycle } : this.course.outcome();
  }

  private sectionIndex(section: string | undefined): number {
    return section === undefined ? 0 : this.setup.sections.indexOf(section);
  }

  private recorder(): Observer {
    return {
      started: (node, section, { value: state, tags }) => {
        if (this.course || section !== this.setup.sections[0]) return;
        this.initial.push({ node, state, tags: [...tags].sort() });
      },
      stepped: (step) => {
        this.chosen ??= step;
        this.cycle = undefined;
        this.meter.stepped(step);
        if (this.keepsTrace && this.steps.push(step) > TRACE_STEPS_MAX) {
          const limit = TRACE_STEPS_MAX.toLocaleString('en');
          throw new QuorateError(`A trace holds at most ${limit} steps. Run without keeping one.`);
        }
      },
    };
  }
}

function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timeout);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timeout = setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
  });
}
