export { readDocument, type Document } from './document.js';
export { LIMITS } from './limits.js';
export { readDiagram } from './diagram.js';
export { readLog, writeLog, type Log, type LogOptions } from './shiviz.js';
