import {
  QuorateError,
  stateName,
  type Algorithm,
  type Step,
  type Trace,
  type Violation,
} from '../core/index.js';
import { isStoredAs } from '../core/values/stored.js';
import { MoveNotEnabledError } from './scheduling/choice.js';
import { moveName } from './scheduling/patterns.js';
import { Simulation, type SystemOptions } from './system.js';

export interface ReplayOptions extends Omit<SystemOptions, 'trace'> {
  /** Stop after so many steps, and the automatic ones that belong to the last. */
  steps?: number;
  /** Called at the start, and after each move with its automatic steps. */
  afterMove?(system: Simulation): void;
}

/** A step of a trace does not do what it says. `index` leads a reader of files to its line. */
export class ReplayMismatchError extends QuorateError {
  override readonly name = 'ReplayMismatchError';
  constructor(
    algorithm: string,
    readonly index: number,
    reason: string,
  ) {
    super(`The trace no longer fits "${algorithm}" at step ${index + 1}: ${reason}`);
  }
}

/**
 * Repeats a trace on live actors, and returns the system as it then stands, ready to go on.
 * Refuses a trace whose steps no longer do what it says.
 */
export function replay(
  algorithm: Algorithm,
  trace: Pick<Trace, 'scenario' | 'steps' | 'violation'> & Partial<Pick<Trace, 'verdict'>>,
  options: ReplayOptions = {},
): Simulation {
  const { steps: count = trace.steps.length, observers, logger, stopAtViolation } = options;
  const system = new Simulation(algorithm, trace.scenario, { observers, logger, stopAtViolation });
  const mismatch = (index: number, reason: string): ReplayMismatchError =>
    new ReplayMismatchError(algorithm.name, index, reason);
  const { cycleStart = Infinity } = trace.violation ?? {};
  let unmet: Violation | undefined;
  options.afterMove?.(system);
  for (let index = 0; index < count || index < system.steps.length; index++) {
    const recorded = trace.steps[index];
    if (index === system.steps.length && index >= cycleStart) unmet ??= system.unmet();
    try {
      if (index === system.steps.length) system.take(recorded, recorded.time);
    } catch (error) {
      throw error instanceof MoveNotEnabledError ? mismatch(index, error.message) : error;
    }
    if (index === system.steps.length - 1) options.afterMove?.(system);
    const actual = system.steps[index];
    if (!recorded) throw mismatch(index, `the trace ends before "${moveName(actual)}".`);
    if (!isSame(recorded, actual)) {
      throw mismatch(
        index,
        `it has ${effects(recorded)}, but the machine gives ${effects(actual)}.`,
      );
    }
  }
  if (system.steps.length === trace.steps.length && unmet) {
    system.closeCycle({ ...unmet, cycleStart });
  }
  if (system.steps.length === trace.steps.length && trace.verdict !== 'incomplete')
    system.skipVoidFaults();
  return system;
}

/** Recording `outputs` is optional in a trace. */
const isSame = (recorded: Step, actual: Step): boolean =>
  isStoredAs(recorded, recorded.outputs ? actual : { ...actual, outputs: undefined });

function effects(step: Step): string {
  const state = step.state === undefined ? 'no change of state' : `state ${stateName(step.state)}`;
  const sent = step.sent?.map(({ to, message }) => `${JSON.stringify(message)} to P${to}`);
  return `"${moveName(step)}" with ${state}, sending ${sent?.slice(0, 4).join(', ') ?? 'nothing'}`;
}
