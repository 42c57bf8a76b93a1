/** The part of the trace format that needs no schema, and so loads no library. */
import { TRACE_FORMAT, type Trace } from '../core/trace.js';

const MARK = new RegExp(`"format"\\s*:\\s*"${TRACE_FORMAT}"`);

/** Whether a file's text claims to be a trace. */
export const isTrace = (text: string): boolean => MARK.test(text);

const rows = (items: readonly unknown[]): string =>
  items.length === 0 ? '[]' : `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]`;

/** A trace as JSON with one step to a line. The same run gives the same bytes. */
export function writeTrace(trace: Trace): string {
  const { format, version, algorithm, family, scenario, verdict, violation } = trace;
  const head = { format, version, algorithm, family, scenario, verdict, violation };
  const fields = Object.entries(head)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  fields.push(`"initial": ${rows(trace.initial)}`, `"steps": ${rows(trace.steps)}`);
  return `{\n${fields.join(',\n')}\n}\n`;
}
