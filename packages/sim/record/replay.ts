import type { Algorithm, Trace } from '../../core/index.js';
import type { Records } from '../../core/trace/record.js';
import type { SystemOptions } from '../system.js';
import { RecordedRun, type RecordedResult } from './recorded-run.js';
import { RecordedSetup } from './setup.js';

/**
 * Replays the records of a real run through its chart, and judges its properties.
 *
 * @example
 * const { verdict, unknown } = replayRecords(outbox, readRecords([{ name, text }]));
 */
export function replayRecords(
  algorithm: Algorithm,
  records: Records,
  {
    property,
    ...options
  }: Pick<SystemOptions, 'observers' | 'stopAtViolation'> & { property?: string } = {},
): RecordedResult & { trace: Trace } {
  const run = new RecordedRun(new RecordedSetup(algorithm, records, property), options);
  return { ...run.run(), trace: run.trace() };
}
