/** Draws a chart that has been laid out. */
import type { ChartLayout, PlacedArrow, PlacedState } from './layout.js';
import { INDENT, LINE_HEIGHT, NAME_HEIGHT, PADDING, ROW_GAP } from './text.js';
import type { Line, RowBlock } from './text.js';
import { arrowhead, at, circle, escapeXml, label, path, rect, round } from '../svg.js';
import { svgDocument, tooltip, toward, type Point, type SvgOptions } from '../svg.js';

export interface ChartSvgOptions extends SvgOptions {
  /** The ids of the state nodes to light. */
  active?: Iterable<string>;
  /** The `transitionKey`s of the transitions to light. */
  taken?: Iterable<string>;
}

function drawLine(line: Line, x: number, y: number): string {
  const spans = line.map(({ kind, text }) => `<tspan class="${kind}">${escapeXml(text)}</tspan>`);
  return `<text x="${round(x)}" y="${round(y)}">${spans.join(' ')}</text>`;
}

const openTransition = (key: string, taken: Set<string>): string =>
  `<g class="transition${taken.has(key) ? ' taken' : ''}" data-transition="${escapeXml(key)}">`;

function drawRows({ rows, width }: RowBlock, { x, y }: Point, taken: Set<string>): string {
  const drawn = rows.map(({ row: { key, description }, lines }) => {
    const [top, height] = [y, lines.length * LINE_HEIGHT + ROW_GAP];
    y += height;
    const text = lines
      .map((line, n) => drawLine(line, x + (n > 0 ? INDENT : 0), top + 13 + n * LINE_HEIGHT))
      .join('');
    if (key === undefined) return text;
    return (
      openTransition(key, taken) +
      `${tooltip(description)}${rect('row', { x: x - 4, y: top, width: width + 8, height }, 4)}` +
      `${text}</g>`
    );
  });
  return drawn.join('');
}

function drawState(state: PlacedState, active: Set<string>, taken: Set<string>): string {
  const { id, kind, heading, x, y, width, height } = state;
  const isLeaf = kind === 'leaf' || kind === 'final';
  const [left, right] = [x + PADDING, x + (isLeaf ? width : heading.width) - PADDING];
  const ruleY = y + NAME_HEIGHT + heading.description.length * LINE_HEIGHT + 2;
  const classes = ['state', kind, kind === 'region' && 'group', active.has(id) && 'active'];
  const ring = { x: x + 3, y: y + 3, width: width - 6, height: height - 6 };
  return [
    `<g class="${classes.filter(Boolean).join(' ')}" data-state="${escapeXml(id)}">`,
    rect('box', state, 9),
    kind === 'final' ? rect('final-ring', ring, 6) : '',
    label('name', left, y + 19, heading.name),
    heading.tags && label('tags', right, y + 19, heading.tags),
    ...heading.description.map((line, n) =>
      label('description', left, y + NAME_HEIGHT + 9 + n * LINE_HEIGHT, line),
    ),
    heading.rows.height ? path('rule', `M${at({ x: left, y: ruleY })}H${round(right)}`) : '',
    drawRows(heading.rows, { x: left, y: ruleY + 4 }, taken),
    '</g>',
  ].join('');
}

function roundedCorners(points: Point[]): string {
  const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
  const pieces = points.map((point, n) => {
    const [before, after] = [points[n - 1], points[n + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${at(point)}`;
    const radius = Math.min(7, distance(point, before) / 2, distance(point, after) / 2);
    return `L${at(toward(point, before, radius))}Q${at(point)} ${at(toward(point, after, radius))}`;
  });
  return pieces.join('');
}

function drawArrow({ points, label: block }: PlacedArrow, taken: Set<string>): string {
  const [from, tip] = points.slice(-2);
  const wire = path('wire', roundedCorners([...points.slice(0, -1), toward(tip, from, 4)]));
  const rest = block
    ? rect('plate', { ...block, x: block.x - 4, width: block.width + 8 }, 4) +
      drawRows(block, block, taken)
    : circle('start', toward(points[0], points[1], -5), 5);
  return `<g class="edge">${wire}${arrowhead(from, tip)}${rest}</g>`;
}

/**
 * A chart as SVG. Each state has `data-state`, its state node's id, and each transition has
 * `data-transition`, its `transitionKey`. A page lights them with the classes `active` and `taken`.
 *
 * @example chartSvg(await layoutChart(ricartAgrawala.machine))
 */
export function chartSvg(layout: ChartLayout, options: ChartSvgOptions = {}): string {
  const [active, taken] = [new Set(options.active), new Set(options.taken)];
  const body = [
    ...layout.states.map((state) => drawState(state, active, taken)),
    ...layout.arrows.map((arrow) => drawArrow(arrow, taken)),
  ];
  const frame = { ...layout, title: `Statechart of ${layout.name}` };
  return svgDocument('chart', frame, body.join('\n'), options);
}
