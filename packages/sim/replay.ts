import {
  canonicalJson,
  QuorateError,
  stateName,
  type Algorithm,
  type Step,
  type Trace,
} from '../core/index.js';
import type { Observer } from '../semantics/index.js';
import { MoveNotEnabledError } from './scheduling/choice.js';
import { moveName } from './scheduling/patterns.js';
import { Simulation } from './system.js';

export interface ReplayOptions {
  /** Stop after so many steps, and the automatic ones that belong to the last. */
  steps?: number;
  observers?: readonly Observer[];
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
  trace: Pick<Trace, 'scenario' | 'steps' | 'violation'>,
  options: ReplayOptions = {},
): Simulation {
  const { steps: count = trace.steps.length, observers } = options;
  const system = new Simulation(algorithm, trace.scenario, { observers });
  const misfit = (index: number, reason: string): ReplayMismatchError =>
    new ReplayMismatchError(algorithm.name, index, reason);
  for (let index = 0; index < count || index < system.steps.length; index++) {
    const recorded = trace.steps[index];
    try {
      if (index === system.steps.length) system.take(recorded, recorded.time);
    } catch (error) {
      throw error instanceof MoveNotEnabledError ? misfit(index, error.message) : error;
    }
    const actual = system.steps[index];
    if (!recorded) throw misfit(index, `the trace ends before "${moveName(actual)}".`);
    if (!isSame(recorded, actual)) {
      throw misfit(index, `it has ${effects(recorded)}, but the machine gives ${effects(actual)}.`);
    }
  }
  if (system.steps.length === trace.steps.length && trace.violation?.cycleStart !== undefined) {
    system.closeCycle(trace.violation);
  }
  return system;
}

const isSame = (a: Step, b: Step): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || canonicalJson(a) === canonicalJson(b);

function effects(step: Step): string {
  const state = step.state === undefined ? 'no change of state' : `state ${stateName(step.state)}`;
  const sent = step.sent?.map(({ to, message }) => `${JSON.stringify(message)} to P${to}`);
  return `"${moveName(step)}" with ${state}, sending ${sent?.slice(0, 4).join(', ') ?? 'nothing'}`;
}
