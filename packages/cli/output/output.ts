/** Results go to stdout. Progress and errors go to stderr. */
import { fstatSync, writeFileSync } from 'node:fs';
import type { Verdict } from '../../core/index.js';
import { counted, formatNumber } from '../../core/format-number.js';

export { counted, formatNumber };

export const EXIT = { holds: 0, violated: 1, badInput: 2, incomplete: 3 } as const;

export function exitWith(verdict: Verdict): void {
  process.exitCode = EXIT[verdict];
}

/** Text from a user's file must not be able to steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');

let readerLeft = false;

/** False once the reader has left, as `head` does. */
export const isRead = (): boolean => !readerLeft && !process.stdout.errored;

function stopPrinting({ code, message }: NodeJS.ErrnoException): void {
  if (!readerLeft && code !== 'EPIPE') {
    note(`error: Cannot print: ${message}`);
    process.on('exit', () => (process.exitCode = EXIT.badInput));
  }
  readerLeft = true;
}

/** A reader that leaves early changes neither the files written nor the exit status. */
export function tolerateClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', stopPrinting);
}

let isFile: boolean | undefined;

/** Writes text to stdout as it is. */
export function write(text: string): void {
  if (!isRead()) return;
  if (!(isFile ??= fstatSync(process.stdout.fd).isFile())) return void process.stdout.write(text);
  // Node's stream for a file does not notice that a write was cut short, as on a full disk.
  try {
    writeFileSync(process.stdout.fd, text);
  } catch (error) {
    stopPrinting(error as NodeJS.ErrnoException);
  }
}

export const print = (...lines: string[]): void => write(`${lines.join('\n')}\n`);

/** Resolves when a slow reader, such as a pager, has caught up or left. */
export const printed = (): Promise<void> =>
  new Promise((resolve) => process.stdout.write('', () => resolve()));

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

/** A remark beside the result, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] };

/** Styled on a terminal that has colours, which honours NO_COLOR, and plain anywhere else. */
export function paint(style: keyof typeof STYLES, text: string): string {
  if (!process.stdout.isTTY || !process.stdout.hasColors()) return text;
  const [on, off] = STYLES[style];
  return `\x1b[${on}m${text}\x1b[${off}m`;
}

/** The width to fill. Output that is not for a terminal is always the same. */
export const lineWidth = (): number => Math.max(60, Math.min(process.stdout.columns || 100, 120));

/** Breaks text into lines at its spaces. All lines but the first begin with `indent` spaces. */
export function wrap(text: string, indent = 0, width = lineWidth()): string {
  const lines: string[] = [];
  for (const paragraph of printable(text).trimEnd().split('\n')) {
    const [first, ...rest] = paragraph.split(' ');
    let line = first;
    for (const word of rest) {
      if (indent + line.length + word.length < width) line += ` ${word}`;
      else line = (lines.push(line), word);
    }
    lines.push(line);
  }
  return lines.join(`\n${' '.repeat(indent)}`);
}

/** Rows as lines, with the columns lined up. Those in `right` are set to the right. */
export function table(
  rows: readonly (readonly string[])[],
  right: readonly number[] = [],
): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  const pad = (cell: string, column: number): string =>
    right.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => printable(row.map(pad).join('  ').trimEnd()));
}
