export { check } from './check.js';
export type { CheckOptions, CheckResult } from './check.js';
export { DEFAULT_LIMITS } from './limits.js';
export type { PropertyVerdict } from './report/verdicts.js';
export type { Limits } from './limits.js';
export { DEFAULT_RUNS, sweep } from './sweep/sweep.js';
export type { SweepOptions, SweepResult } from './sweep/sweep.js';
