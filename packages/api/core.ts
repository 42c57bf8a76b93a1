/** The entry point `quorate/core`: the parts from which to build a runtime or a tool of your own. */
export {
  assertAlgorithm,
  Random,
  rolesOf,
  Setup,
  stateName,
  statesIn,
  transitionsFrom,
} from '../core/index.js';
export type { Operation } from '../core/index.js';
export { Host } from './host.js';
export { Process, Program } from '../semantics/index.js';
export type {
  ArmedTimer,
  Child,
  Draw,
  Input,
  LocalState,
  ProcessDriver,
  Reaction,
  Relay,
  Send,
  Timer,
  TimerChanges,
} from '../semantics/index.js';
