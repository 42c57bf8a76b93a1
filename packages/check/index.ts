export { check } from './check.js';
export type { CheckOptions, CheckResult } from './check.js';
export { DEFAULT_LIMITS } from './limits.js';
export type { Limits } from './limits.js';
export { createScan } from './scan.js';
export type { Findings, Scan } from './scan.js';
export { DEFAULT_RUNS, sweep } from './sweep.js';
export type { SweepOptions, SweepResult } from './sweep.js';
