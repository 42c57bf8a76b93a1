/** Breaks the text of a state or an arrow into lines, and measures it. */
import type { AnyStateNode } from 'xstate';
import type { Excerpt } from './folding.js';
import { rowText, type Row } from './outline.js';
import { textWidth, wrap } from '../text.js';

export const LINE_HEIGHT = 15;
export const ROW_GAP = 3;
export const NAME_HEIGHT = 26;
export const PADDING = 10;

export type Line = { kind: 'trigger' | 'guard' | 'effect' | 'target'; text: string }[];

/** Rows, one below another. Every line of a row but its first is indented. */
export interface RowBlock {
  rows: { row: Row; lines: Line[] }[];
  width: number;
  height: number;
}

/** What stands at the top of a state's box. */
export interface Heading {
  name: string;
  tags: string;
  description: string[];
  rows: RowBlock;
  width: number;
  height: number;
}

export const INDENT = textWidth('  ', 11);
const lineText = (line: Line): string => line.map(({ text }) => text).join(' ');

function linesOf(row: Row, cellsMax: number): Line[] {
  const lines: Line[] = [[]];
  const fits = rowText(row).length <= cellsMax;
  for (const kind of ['trigger', 'guard', 'effect', 'target'] as const) {
    wrap(row[kind] ?? '', cellsMax - 2).forEach((text, position) => {
      const last = lines[lines.length - 1];
      const full = position > 0 || lineText(last).length + text.length >= cellsMax;
      if (!fits && full && last.length > 0) lines.push([{ kind, text }]);
      else last.push({ kind, text });
    });
  }
  return lines;
}

export function rowBlock(rows: Row[], cellsMax: number): RowBlock {
  const broken = rows.map((row) => ({ row, lines: linesOf(row, cellsMax) }));
  const widths = broken.flatMap(({ lines }) =>
    lines.map((line, position) => textWidth(lineText(line), 11) + (position > 0 ? INDENT : 0)),
  );
  return {
    rows: broken,
    width: Math.max(0, ...widths),
    height: widths.length * LINE_HEIGHT + rows.length * ROW_GAP,
  };
}

/** `room` is how many cells wide the box is anyway. */
export function headingOf(
  state: AnyStateNode,
  cellsMax: number,
  { descriptions, isDetailed, noteOf, rowsOf }: Excerpt & { descriptions: boolean },
  room = 0,
): Heading {
  const name =
    state.type === 'history'
      ? `${state.key} (${state.history === 'deep' ? 'deep ' : ''}history)`
      : state.key;
  const ownTags = isDetailed(state) ? state.tags.filter((tag) => tag !== state.key) : [];
  const tags = noteOf(state) || ownTags.map((tag) => `#${tag}`).join(' ');
  const rows = rowBlock(rowsOf(state), cellsMax);
  const cells = Math.max(Math.min(cellsMax, 36), room, rows.width / textWidth('m', 11));
  const description = descriptions ? wrap(state.description ?? '', cells) : [];
  const widths = description.map((line) => textWidth(line, 11));
  const nameWidth = textWidth(name, 13) + (tags ? textWidth(`  ${tags}`, 11) : 0);
  return {
    name,
    tags,
    description,
    rows,
    width: Math.max(60, nameWidth, rows.width, ...widths) + 2 * PADDING,
    height: NAME_HEIGHT + description.length * LINE_HEIGHT + (rows.height ? rows.height + 10 : 3),
  };
}
