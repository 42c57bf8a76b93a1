export type { ActionArgs } from './authoring/action.js';
export { defineAlgorithm, familyOf, propertiesOf, rolesOf } from './algorithm/algorithm.js';
export type {
  Algorithm,
  AlgorithmWithRoles,
  Option,
  PerSection,
  Role,
} from './algorithm/algorithm.js';
export type { IdOf } from './algorithm/role-types.js';
export { withProperties, type Requirements } from './algorithm/with-properties.js';
export type { Display, Mark, ProcessDisplay, Wait } from './algorithm/display.js';
export type { LeasedLocks, Leases, LockClaim, LockRecord } from './algorithm/leases.js';
export { displayOf } from './algorithm/display-of.js';
export { canonicalProcess, Causality } from './causality/causality.js';
export { createDiagram, eventAddress } from './causality/diagram.js';
export type { Diagram, DiagramEvent, DiagramMessage, DiagramSpan } from './causality/diagram.js';
export { diagramOf } from './causality/from-trace.js';
export { amend } from './authoring/amend.js';
export type { Chart, RuleNames, ProcessMachine, ProtocolTypes, State } from './authoring/chart.js';
export * from './causality/clocks.js';
export * from './contract.js';
export {
  MachineError,
  messageOf,
  QuorateError,
  RefusedSampleError,
  suggest,
  UnhandledRejectionError,
} from './errors.js';
export { highestId, lowestId, type Winner } from './families/election.js';
export type { Family, Enablement } from './families/family.js';
export { formatNumber } from './format-number.js';
export { canonicalJson, NotJsonError } from './json.js';
export * from './algorithm/outcomes.js';
export * from './algorithm/property.js';
export * from './authoring/from-machine.js';
export { protocol } from './authoring/protocol.js';
export type { Protocol, GuardArgs } from './authoring/protocol.js';
export { Random } from './random.js';
export { ScenarioError } from './scenario/errors.js';
export { resolveScenario } from './scenario/resolve.js';
export * from './scenario/scenario.js';
export * from './authoring/sets.js';
export { Setup } from './scenario/setup.js';
export type { Operation } from './scenario/setup.js';
export * from './algorithm/statechart.js';
export * from './trace/trace.js';
export * from './values/index.js';
export { assertAlgorithm } from './algorithm/validate.js';
export { partsOf } from './algorithm/sections.js';
export { budgetsOf, type Budget } from './scenario/budgets.js';
export { checkHistory, linearizable, type HistoryVerdict } from './linearizability/linearizable.js';
export { keyValueModel, registerModel, type SequentialModel } from './linearizability/models.js';
export type { HistoryEvent } from './linearizability/object-history.js';
