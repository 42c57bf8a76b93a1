import type { Algorithm, Scenario, Trace } from './core/index.js';
import { ActorSystem, type Result, type SystemOptions } from './sim/index.js';

export type SimulateOptions = Scenario & SystemOptions;

/**
 * Starts the processes of a scenario, and leaves the run to you: `run()` to the end, `play()` at a
 * pace, or list the `moves()` and `take()` one.
 */
export function createSystem(algorithm: Algorithm, options: SimulateOptions = {}): ActorSystem {
  const { trace, observers, ...scenario } = options;
  return new ActorSystem(algorithm, scenario, { trace, observers });
}

/**
 * One seeded run, to the end.
 *
 * @example
 * simulate(ricartAgrawala, { nodes: 5, delay: 1 }).messages.total; // 40
 */
export function simulate(algorithm: Algorithm, options: SimulateOptions & { trace: false }): Result;
export function simulate(
  algorithm: Algorithm,
  options?: SimulateOptions,
): Result & { trace: Trace };
export function simulate(algorithm: Algorithm, options: SimulateOptions = {}): Result {
  const system = createSystem(algorithm, options);
  const result = system.run();
  return options.trace === false ? result : Object.assign(result, { trace: system.trace() });
}
