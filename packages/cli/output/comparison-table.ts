/** A comparison as tables: one for each load, and one for crashes. */
import {
  LOADS,
  type Comparison,
  type CompareOptions,
  type Load,
} from '../../sim/analysis/compare.js';
import { formatNumber, table, wrap } from './output.js';

interface Column {
  heading: string;
  /** Formulas stand to the left, and only on an algorithm's first line. */
  isFormula?: boolean;
  cell(row: Comparison): string | number | null | undefined;
}

const formula = (key: keyof Comparison['formulas']): Column => ({
  heading: 'formula',
  isFormula: true,
  cell: (row) => row.formulas[key],
});

function columnsAt(load: Load): Column[] {
  const heavy = load === 'heavy';
  return [
    { heading: 'messages', cell: (row) => (row.outcome === 'holds' ? row.messages : row.outcome) },
    formula('messages'),
    { heading: 'entry', cell: (row) => row.entryDelay },
    ...(heavy
      ? [
          { heading: 'sync', cell: (row: Comparison) => row.synchronizationDelay },
          formula('synchronizationDelay'),
        ]
      : [formula('entryDelay')]),
    { heading: 'response', cell: (row) => row.responseTime },
    ...(heavy ? [{ heading: 'overtaken', cell: (row: Comparison) => row.overtaking }] : []),
    { heading: 'time', cell: (row) => row.time },
  ];
}

/** The lines of a table, without the columns that are empty throughout. */
function linesOf(rows: readonly Comparison[], candidates: readonly Column[]): string[] {
  const columns = candidates.filter(({ cell }) => rows.some((row) => (cell(row) ?? '') !== ''));
  const body = rows.map((row, index) => {
    const first = rows[index - 1]?.algorithm !== row.algorithm;
    const cells = columns.map(({ cell, isFormula }) => {
      const value = isFormula && !first ? '' : cell(row);
      return typeof value === 'number' ? formatNumber(value) : (value ?? '');
    });
    return [first ? row.algorithm : '', String(row.nodes), ...cells];
  });
  const right = columns.flatMap(({ isFormula }, index) => (isFormula ? [] : index + 2));
  return table(
    [['algorithm', 'n', ...columns.map(({ heading }) => heading)], ...body],
    [1, ...right],
  );
}

function describeDown({ oneDown }: Comparison): string {
  const { holds = 0, ...failures } = oneDown ?? {};
  const runs = Object.values(failures).reduce((sum, count) => sum + count, holds);
  const parts = Object.entries(failures).map(([fate, count]) => `${fate} ${count}/${runs}`);
  return parts.join(', ') || (oneDown ? 'holds' : '');
}

function crashLines(rows: readonly Comparison[]): string[] {
  const sizes = [...new Set(rows.map((row) => row.nodes))];
  const inside = rows.some((row) => row.holderCrash);
  const body = [...new Set(rows.map((row) => row.algorithm))].map((name) => {
    const own = rows.filter((row) => row.algorithm === name);
    const down = sizes.map((size) =>
      own
        .filter((row) => row.nodes === size)
        .map(describeDown)
        .join(),
    );
    return [name, ...down, [...new Set(own.flatMap((row) => row.holderCrash ?? []))].join(', ')];
  });
  const heading = ['algorithm', ...sizes.map((size) => `one of ${size} down`)];
  return table([[...heading, inside ? 'holder crashes' : ''], ...body]);
}

const TITLES = {
  light: 'Light load: one process asks alone',
  heavy: 'Heavy load: all ask at once',
};

const MUTEX_KEY =
  'Messages are per entry, idle tokens and heartbeats included. Entry runs from a request to its ' +
  'entry, sync from an exit to the next entry, and response from a request to its exit; these ' +
  'are means. Overtaken is the most later requests that one request saw enter first. K is the ' +
  'size of a quorum.';
const QUORUM_KEY =
  "Maekawa's sync of 2 is a RELEASE to a voter and that voter's vote for the next process. Where the " +
  'voter is itself the one that leaves or the next to enter, one of the two needs no network, so ' +
  'the mean is lower.';
const OTHER_KEY =
  'Messages are per run. A formula is for the textbook case, which may differ from these loads. ' +
  'Time runs to agreement, to convergence or to the end, and response from a request to its answer.';

export function comparisonTable(rows: readonly Comparison[], options: CompareOptions): string {
  const blocks = LOADS.flatMap((load) => {
    const part = rows.filter((row) => row.load === load);
    return part.length > 0 ? [[TITLES[load], ...linesOf(part, columnsAt(load))]] : [];
  });
  const crashed = rows.filter((row) => row.oneDown);
  if (crashed.length > 0) blocks.push(['One crash, under heavy load', ...crashLines(crashed)]);
  const key = [
    rows.some((row) => row.family === 'mutex') && MUTEX_KEY,
    rows.some(
      (row) =>
        row.algorithm.startsWith('maekawa') && row.load === 'heavy' && row.synchronizationDelay,
    ) && QUORUM_KEY,
    rows.some((row) => row.family !== 'mutex') && OTHER_KEY,
    rows.some((row) => row.roles) &&
      'With roles, n counts only the last role, such as the acceptors.',
    (options.delay ?? 1) === 1 && 'A message takes 1.',
    options.serial && 'The network carries one message at a time.',
    crashed.some((row) => row.oneDown?.stuck) &&
      'Stuck 1/3: of 3 processes that were down in turn, 1 left others waiting.',
    rows.some((row) => row.outcome === 'incomplete') && 'An incomplete run hit the limit on steps.',
  ];
  blocks.push([wrap(key.filter(Boolean).join(' '))]);
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
