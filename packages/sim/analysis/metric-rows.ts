import type { Algorithm } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import type { Metrics, Summary } from './metrics.js';

/** One measure in words, beside the textbook's formula where there is one. */
export interface MetricRow {
  name: string;
  value: string;
  formula?: string;
}

const spread = ({ min, mean, max }: Summary): string =>
  min === max
    ? formatNumber(mean)
    : `${formatNumber(mean)} (${formatNumber(min)} to ${formatNumber(max)})`;

const inDelays = (formula: string | undefined): string | undefined =>
  formula && `${formula} message ${formula === '1' ? 'delay' : 'delays'}`;

/** The measures that a run has, for the terminal and the lab. A mean comes with its range. */
export function metricRows({ family, cost, delays }: Algorithm, metrics: Metrics): MetricRow[] {
  const { messages, entries, messagesPerEntry, agreement } = metrics;
  const rows: MetricRow[] = [];
  const add = (
    name: string,
    value: number | Summary | null | undefined,
    formula?: string,
  ): void => {
    if (value === null || value === undefined) return;
    const text = typeof value === 'number' ? formatNumber(value) : spread(value);
    rows.push({ name, value: text, ...(formula && { formula }) });
  };
  add('messages', messages.total, family === 'election' ? cost : undefined);
  add('messages lost', messages.lost || null);
  add('entries', entries.length || null);
  add('messages per entry', messagesPerEntry, cost);
  add('entry delay', metrics.entryDelay, delays && `${inDelays(delays.entry)} if uncontended`);
  add('synchronization delay', metrics.synchronizationDelay, inDelays(delays?.synchronization));
  add('response time', metrics.responseTime);
  add('overtaking', metrics.overtaking);
  add('time to agreement', agreement?.time);
  add('messages to agreement', agreement?.messages);
  // Another family's formula may count only some messages, so it stands beside no measure.
  if (cost && typeof family !== 'string' && messagesPerEntry === null) {
    rows.push({ name: 'cost in messages', value: '', formula: cost });
  }
  return rows;
}
