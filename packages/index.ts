export { check, sweep } from './check/index.js';
export type {
  CheckOptions,
  CheckResult,
  Limits,
  SweepOptions,
  SweepResult,
} from './check/index.js';
export * from './core/index.js';
export { ImpossibleMove, measure, moveName, TraceMisfit } from './sim/index.js';
export type { ActorSystem, Entry, InFlight, Metrics, Result, Summary } from './sim/index.js';
export { createSystem, replay, simulate } from './simulate.js';
export type { SimulateOptions } from './simulate.js';
export { comparisonCsv } from './sim/compare-csv.js';
export { compare, type CompareOptions, type Comparison } from './sim/compare.js';
