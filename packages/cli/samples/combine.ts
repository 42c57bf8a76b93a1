/** A sample is the source text of an expression, so that one form serves to run it and to show it. */
import { keyText } from '../../core/source-text.js';

export type Samples = readonly string[];

export const distinct = (samples: Samples): string[] => [...new Set(samples)];

/** Each list's first, then each list's second, and so on, so that a short prefix has some of each. */
export const interleaved = (lists: readonly Samples[]): string[] =>
  distinct(
    Array.from({ length: Math.max(0, ...lists.map(({ length }) => length)) }).flatMap((_, n) =>
      lists.flatMap((list) => list[n] ?? []),
    ),
  );

const ROWS_MAX = 8;

/**
 * One sample of each list per row, with each sample in some row. Of the lists that decide a
 * condition, the rows have every combination if those are few, and else as many pairs as they can.
 */
export function combinations(
  lists: readonly Samples[],
  decides: (list: Samples) => boolean,
): string[][] {
  const sizes = lists.map((list) => (decides(list) ? list.length : 1));
  const total = sizes.reduce((product, size) => product * size, 1);
  const rows = Array.from({ length: Math.max(1, ...sizes) }, (_, n) =>
    sizes.map((size) => n % size),
  );
  const varied = sizes.flatMap((size, column) => (size > 1 ? [column] : []));
  while (rows.length < Math.min(total, ROWS_MAX)) {
    const row = sizes.map(() => 0);
    // Each column takes the sample that earlier rows have least often had with this row so far.
    varied.forEach((column, n) => {
      const overlap = (choice: number): number =>
        rows
          .filter((other) => other[column] === choice)
          .reduce(
            (sum, other) =>
              sum + 4 ** varied.slice(0, n).filter((each) => other[each] === row[each]).length,
            0,
          );
      const overlaps = lists[column].map((_, choice) => overlap(choice));
      row[column] = overlaps.indexOf(Math.min(...overlaps));
    });
    rows.push(row);
  }
  const count = Math.max(rows.length, ...lists.map(({ length }) => length));
  return Array.from({ length: count }, (_, n) =>
    lists.map(
      (list, column) => list[decides(list) ? rows[n % rows.length][column] : n % list.length],
    ),
  );
}

export const listOf = (items: Samples): string => `[${items.join(', ')}]`;

/** A field that is `undefined` is left out. */
export function objectOf(fields: Iterable<readonly [string, string | undefined]>): string {
  const parts = [...fields]
    .filter(([, value]) => value !== undefined && value !== 'undefined')
    .map(([key, value]) => `${keyText(key)}: ${value}`);
  return parts.length > 0 ? `{ ${parts.join(', ')} }` : '{}';
}

export const functionOf = (result: string): string =>
  `() => ${result === 'undefined' ? '{}' : result.startsWith('{') ? `(${result})` : result}`;
