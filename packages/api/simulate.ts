import type { AnyStateMachine } from 'xstate';
import { asAlgorithm, type Algorithm, type Scenario, type Trace } from '../core/index.js';
import type { Observer } from '../semantics/index.js';
import { inspectorObserver } from '../inspect/index.js';
import { namesOf } from '../inspect/observer.js';
import type { Inspector } from '../inspect/inspector.js';
import { Simulation, replay as replaySteps } from '../sim/index.js';
import type { ReplayOptions, Result, SystemOptions } from '../sim/index.js';

interface InspectOption {
  /** Shows the run in an XState inspector, such as that of `createBrowserInspector()`. */
  inspect?: Inspector;
}

export type SimulateOptions = Scenario & SystemOptions & InspectOption;

function observersOf(
  algorithm: Algorithm,
  { observers = [], inspect }: SystemOptions & InspectOption,
  scenario: Scenario,
): readonly Observer[] {
  if (!inspect) return observers;
  return [...observers, inspectorObserver(inspect, namesOf(algorithm, scenario))];
}

/**
 * Starts the processes of a scenario, and leaves the run to you: `run()` to the end, `play()` at a
 * pace, or list the `moves()` and `take()` one.
 */
export function createSystem(
  algorithm: Algorithm | AnyStateMachine,
  options: SimulateOptions = {},
): Simulation {
  return start(asAlgorithm(algorithm), options, { actors: true });
}

function start(
  algorithm: Algorithm,
  options: SimulateOptions,
  use: { actors: boolean },
): Simulation {
  const { trace, observers, inspect, logger, stopAtViolation, ...scenario } = options;
  const all = observersOf(algorithm, { observers, inspect }, scenario);
  return new Simulation(
    algorithm,
    scenario,
    { trace, logger, stopAtViolation, observers: all },
    use,
  );
}

/**
 * One seeded run, to the end.
 *
 * @example
 * simulate(ricartAgrawala, { nodes: 5, delay: 1 }).messages.total; // 40
 */
export function simulate(
  algorithm: Algorithm | AnyStateMachine,
  options: SimulateOptions & { trace: false },
): Result;
export function simulate(
  algorithm: Algorithm | AnyStateMachine,
  options?: SimulateOptions,
): Result & { trace: Trace };
export function simulate(
  algorithm: Algorithm | AnyStateMachine,
  options: SimulateOptions = {},
): Result {
  const system = start(asAlgorithm(algorithm), options, { actors: false });
  const result = system.run();
  return options.trace === false ? result : Object.assign(result, { trace: system.trace() });
}

/**
 * Repeats a trace on live actors, and returns the system as it then stands, ready to go on.
 * Refuses a trace whose steps no longer do what it says.
 */
export const replay = (
  algorithm: Algorithm | AnyStateMachine,
  trace: Trace,
  options: ReplayOptions & InspectOption = {},
): Simulation =>
  replaySteps(asAlgorithm(algorithm), trace, {
    ...options,
    observers: observersOf(asAlgorithm(algorithm), options, trace.scenario),
  });
