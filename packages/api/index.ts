// Writing an algorithm
export {
  amend,
  defineAlgorithm,
  withProperties,
  fromMachine,
  highestId,
  including,
  lowestId,
  peers,
  undraft,
  predecessorOf,
  processName,
  protocol,
  successorOf,
  without,
} from '../core/index.js';
export { fromStored } from '../core/values/stored.js';
export { and, not, or } from '../core/authoring/guards.js';
export type {
  ActionArgs,
  Algorithm,
  AlgorithmWithRoles,
  Chart,
  Command,
  Condition,
  Count,
  Display,
  ElectionEvent,
  Family,
  HostEvent,
  Id,
  Json,
  JsonObject,
  MachineOptions,
  Message,
  Outcomes,
  Monitor,
  MutexEvent,
  RuleNames,
  ObservedEvent,
  Option,
  PerSection,
  ProcessDisplay,
  ProcessInput,
  ProcessMachine,
  ProcessView,
  Property,
  ProcessStep,
  Requirements,
  IdOf,
  Protocol,
  GuardArgs,
  ProtocolTypes,
  Role,
  State,
  Enablement,
  Winner,
  World,
} from '../core/index.js';

// Clocks and causality
export * from '../core/causality/clocks.js';
export { Causality, createDiagram, diagramOf } from '../core/index.js';
export type { Diagram, DiagramEvent, DiagramMessage, DiagramSpan } from '../core/index.js';

// Running it
export { createSystem, replay, simulate, type SimulateOptions } from './simulate.js';
export { replayRecords } from '../sim/record/replay.js';
export { measure, moveName } from '../sim/index.js';
export type { Simulation, Entry, InFlight, Metrics, Result, Summary } from '../sim/index.js';
export { compare, type CompareOptions, type Comparison } from '../sim/analysis/compare.js';
export { comparisonCsv } from '../sim/analysis/compare-csv.js';
export type {
  Fault,
  FaultBudgets,
  Move,
  MovePattern,
  ResolvedScenario,
  Scenario,
  ScheduledFault,
  Step,
  Task,
  Trace,
  Verdict,
  Violation,
} from '../core/index.js';
export type { LeftOutReport, Observer } from '../semantics/index.js';

// Checking it
export { check, type CheckOptions } from './check.js';
export { sweep, type SweepOptions } from './sweep.js';
export type { Warning, WarningRule } from '../check/machine/findings.js';
export type { CheckResult, Limits, SweepResult } from '../check/index.js';

// Errors
export { MachineError, QuorateError, ScenarioError } from '../core/index.js';
export { MoveNotEnabledError, ReplayMismatchError } from '../sim/index.js';

// Linearizability
export { checkHistory, keyValueModel, linearizable, registerModel } from '../core/index.js';
export type { HistoryEvent, HistoryVerdict, SequentialModel } from '../core/index.js';
