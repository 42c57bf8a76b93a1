import type { ProcessView, World } from '../algorithm/property.js';
import { processName } from '../contract.js';

/** A paused process is left out: it cannot act, and its timers fire as soon as it resumes. */
export const isRunningWith = (process: ProcessView, tag: string): boolean =>
  process.tags.has(tag) && !process.paused;

/** The running processes that have a tag, as in "P1 and P3". */
export const namesWith = ({ processes }: World, tag: string): string =>
  processes
    .flatMap((process) => (isRunningWith(process, tag) ? processName(process.id) : []))
    .join(' and ');
