export { readDocument, type Document } from './document.js';
export { LIMITS } from './limits.js';
export { readDiagram } from './diagram.js';
export { readLog, unmatchedWarning, writeLog, type Log, type LogOptions } from './shiviz.js';
export { readScenario, scenarioJsonSchema, type ScenarioFile } from './scenario.js';
export { isTrace, writeTrace } from './trace-text.js';
export { readTrace } from './trace.js';
export { fileKind } from './file-kind.js';
export { readRecords } from './record.js';
