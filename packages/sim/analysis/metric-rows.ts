import type { Algorithm } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import type { Reading, Summary } from '../../core/families/meter.js';
import { costIsPerRun, familyReadings } from '../../core/families/metrics.js';
import type { Metrics } from './metrics.js';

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

/** The measures that a run has, for the terminal and the lab. A mean comes with its range. */
export function metricRows(algorithm: Algorithm, metrics: Metrics): MetricRow[] {
  const { family, cost } = algorithm;
  const readings: Reading[] = [
    ['messages', metrics.messages.total, costIsPerRun(algorithm) ? cost : undefined],
    ['messages lost', metrics.messages.lost || null],
    ...familyReadings(algorithm, metrics),
  ];
  const rows = readings.flatMap(([name, value, formula]): MetricRow[] => {
    if (value === null || value === undefined) return [];
    const text = typeof value === 'number' ? formatNumber(value) : spread(value);
    return [{ name, value: text, ...(formula && { formula }) }];
  });
  // The formula of a user's own family may count only some messages, so it gets a row to itself.
  if (cost && typeof family !== 'string' && !rows.some(({ formula }) => formula === cost)) {
    rows.push({ name: 'cost in messages', value: '', formula: cost });
  }
  return rows;
}
