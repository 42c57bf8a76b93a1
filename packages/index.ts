export * from './core/index.js';
export { ImpossibleMove, measure, moveName, replay } from './sim/index.js';
export type { ActorSystem, Entry, InFlight, Metrics, Result, Summary } from './sim/index.js';
export { createSystem, simulate } from './simulate.js';
export type { SimulateOptions } from './simulate.js';
