import type { Comparison, RunOutcome } from './compare.js';

type Cell = string | number | null | undefined;

const downAnd = (outcome: RunOutcome) => (row: Comparison) =>
  row.oneDown && (row.oneDown[outcome] ?? 0);

const COLUMNS: Record<string, (row: Comparison) => Cell> = {
  algorithm: (row) => row.algorithm,
  family: (row) => row.family,
  nodes: (row) => row.nodes,
  load: (row) => row.load,
  outcome: (row) => row.outcome,
  messages: (row) => row.messages,
  messagesFormula: (row) => row.formulas.messages,
  entryDelay: (row) => row.entryDelay,
  entryDelayFormula: (row) => row.formulas.entryDelay,
  synchronizationDelay: (row) => row.synchronizationDelay,
  synchronizationDelayFormula: (row) => row.formulas.synchronizationDelay,
  responseTime: (row) => row.responseTime,
  overtaking: (row) => row.overtaking,
  time: (row) => row.time,
  oneDownHolds: downAnd('holds'),
  oneDownStuck: downAnd('stuck'),
  oneDownUnsafe: downAnd('unsafe'),
  oneDownIncomplete: downAnd('incomplete'),
  holderCrash: (row) => row.holderCrash,
};

function field(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // A spreadsheet would run text that begins like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A comparison as CSV: a header, and a line for each row. What was not measured is empty. */
export function comparisonCsv(rows: readonly Comparison[]): string {
  const lines = rows.map((row) => Object.values(COLUMNS).map((cellOf) => field(cellOf(row))));
  return [Object.keys(COLUMNS), ...lines].map((fields) => `${fields.join(',')}\n`).join('');
}
