/** What a run has cost, beside the textbook's formulas. */
import { useMemo, type ReactNode } from 'react';
import { formatNumber } from '../../core/format-number.js';
import { processName, type Algorithm, type Trace } from '../../core/index.js';
import { isFault, measure, metricRows } from '../../sim/index.js';
import type { Branch } from '../model/branch.js';

/** What a reader needs to tell whether a formula is meant for this run. */
function factsOf({ scenario: { nodes, delay, down }, steps }: Trace): string {
  const asking = new Set(steps.flatMap((step) => (step.kind === 'application' ? step.node : [])));
  const hasFaults = steps.some(
    (step) => isFault(step) || ['loss', 'duplicate'].includes(step.kind) || 'early' in step,
  );
  const facts = [
    `n = ${nodes.length}`,
    asking.size === 1 && `${processName([...asking][0])} alone starts`,
    asking.size > 1 && `${asking.size} processes start`,
    down.length > 0 && `${down.map(processName).join(', ')} ${down.length > 1 ? 'are' : 'is'} down`,
    `a message takes ${[...new Set([delay.min, delay.max])].join(' to ')}`,
  ];
  const warning = hasFaults ? ' It has faults, which the formulas do not count.' : '';
  return `In this run ${facts.filter(Boolean).join(', ')}.${warning}`;
}

export function Metrics({ branch, position }: { branch: Branch; position: number }): ReactNode {
  const { trace, algorithm, display } = branch;
  const whole = useMemo(() => measure(trace.steps, algorithm), [trace]);
  const sofar = useMemo(
    () => measure(trace.steps.slice(0, position), algorithm),
    [trace, position],
  );
  const [rows, now] = [whole, sofar].map((metrics) =>
    metricRows(algorithm ?? ({} as Algorithm), metrics),
  );
  const types = Object.entries(whole.messages.byType).map(([type, count]) => (
    <tr key={type} className="part">
      <th scope="row">{type}</th>
      <td>
        {Object.hasOwn(sofar.messages.byType, type) ? formatNumber(sofar.messages.byType[type]) : 0}
      </td>
      <td>{formatNumber(count)}</td>
    </tr>
  ));
  const facts = useMemo(
    () => (branch.real ? 'This is a real run, timed in milliseconds.' : factsOf(trace)),
    [branch],
  );
  const mean = (value = '–'): string => value.split(' ')[0];
  return (
    <table className="metrics">
      <caption>{facts} Times are means.</caption>
      <thead>
        <tr>
          <td />
          <th scope="col">so far</th>
          <th scope="col">in all</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, value, formula }, index) => [
          <tr key={name}>
            <th scope="row">
              {name}
              {formula && (
                <small>
                  textbook: <b>{formula}</b>
                  {formula === algorithm?.cost &&
                    display.costAssumes &&
                    `, if ${display.costAssumes}.`}
                </small>
              )}
            </th>
            <td>{mean(now.find((row) => row.name === name)?.value)}</td>
            <td title={value}>{mean(value)}</td>
          </tr>,
          index === 0 && types,
        ])}
      </tbody>
    </table>
  );
}
