/** The plot of a comparison: a panel for each measure, and a labelled line for each algorithm. */
import { TYPE_COLOURS, typeClass } from './style.js';
import { at, circle, label, path, svgDocument, type Point, type SvgOptions } from './svg.js';
import { textWidth, truncate } from './text.js';

type Measure = 'messages' | 'entryDelay' | 'synchronizationDelay' | 'time';

/** What the plot reads of a row of `compare`. */
export type PlotRow = Record<Measure, number | null> & {
  algorithm: string;
  family: string;
  nodes: number;
  load: string;
};

interface Series {
  name: string;
  /** Which colour and dash it has, the same in every panel. */
  look: number;
  points: Point[];
}

interface Panel {
  title: string;
  series: Series[];
}

interface Axis {
  ticks: number[];
  /** From 0 at the first tick to 1 at the last. */
  share(value: number): number;
  note: string;
}

const MARGIN = { left: 56, top: 48, bottom: 48, leader: 26 };
const AREA = { width: 300, heightMin: 220 };
const LINE_HEIGHT = 14;
const NAME_LETTERS_MAX = 32;
/** Beyond this ratio of the greatest value to the least, a linear axis would flatten the rest. */
const LINEAR_RATIO_MAX = 60;

const nameOf = (algorithm: string): string => truncate(algorithm, NAME_LETTERS_MAX);

function panelsOf(rows: readonly PlotRow[]): Panel[] {
  const names = [...new Set(rows.map((row) => row.algorithm))];
  const loads = [...new Set(rows.map((row) => row.load))];
  const panel = (title: string, measure: Measure, load: string): Panel => ({
    title: `${title}, ${load} load`,
    series: names.flatMap((name, look) => {
      const points = rows
        .filter((row) => row.algorithm === name && row.load === load && row[measure] !== null)
        .map((row) => ({ x: row.nodes, y: row[measure]! }))
        .sort((a, b) => a.x - b.x);
      return points.length > 0 ? [{ name: nameOf(name), look, points }] : [];
    }),
  });
  const mutex = rows.every((row) => row.family === 'mutex');
  const cost = (load: string): Panel =>
    panel(mutex ? 'Messages per entry' : 'Messages', 'messages', load);
  const delay = (load: string): Panel => {
    if (!mutex) return panel('Time', 'time', load);
    if (load === 'light') return panel('Entry delay', 'entryDelay', load);
    return panel('Synchronization delay', 'synchronizationDelay', load);
  };
  return [...loads.map(cost), ...loads.map(delay)].filter(({ series }) => series.length > 0);
}

function verticalAxis(values: readonly number[]): Axis {
  const [least, most] = [Math.min(...values), Math.max(...values, 1)];
  if (least > 0 && most / least > LINEAR_RATIO_MAX) {
    const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const ticks = Array.from({ length: high - low + 1 }, (_, power) => 10 ** (low + power));
    return {
      ticks,
      share: (value) => (Math.log10(value) - low) / (high - low),
      note: ' (log scale)',
    };
  }
  const unit = 10 ** Math.floor(Math.log10(most / 5));
  const step = [1, 2, 5, 10].find((factor) => factor * unit * 6 >= most)! * unit;
  const steps = Math.ceil(most / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => index * step);
  return { ticks, share: (value) => value / (steps * step), note: '' };
}

/** Moves sorted heights apart, as little as it takes, to a line's distance within 0..`bottom`. */
function spaceOut(wanted: readonly number[], bottom: number): number[] {
  const groups: { top: number; count: number }[] = [];
  for (const height of wanted) {
    let group = { top: height, count: 1 };
    for (let above = groups.at(-1); ; above = groups.at(-1)) {
      group.top = Math.max(0, Math.min(group.top, bottom - (group.count - 1) * LINE_HEIGHT));
      if (!above || above.top + above.count * LINE_HEIGHT <= group.top) break;
      const count = above.count + group.count;
      const pull = above.top * above.count + (group.top - above.count * LINE_HEIGHT) * group.count;
      group = { top: pull / count, count };
      groups.pop();
    }
    groups.push(group);
  }
  return groups.flatMap(({ top, count }) =>
    Array.from({ length: count }, (_, line) => top + line * LINE_HEIGHT),
  );
}

function drawAxes(sizes: readonly number[], axis: Axis, place: (point: Point) => Point): string {
  const levels = axis.ticks.map((tick) => {
    const { y } = place({ x: sizes[0], y: tick });
    const text = String(Number(tick.toPrecision(6)));
    return path('grid', `M0 ${y}H${AREA.width}`) + label('level', -8, y + 4, text);
  });
  const floor = place({ x: sizes[0], y: axis.ticks[0] }).y;
  let taken = -Infinity;
  const columns = sizes.map((size) => {
    const { x } = place({ x: size, y: axis.ticks[0] });
    const fits = x - taken >= textWidth(`${sizes.at(-1)} `, 11);
    if (fits) taken = x;
    const text = fits ? label('size', x, floor + 18, String(size)) : '';
    return path('axis', `M${at({ x, y: floor })}v5`) + text;
  });
  const base = path('axis', `M0 ${floor}H${AREA.width}`);
  return [...levels, base, ...columns, label('size', AREA.width / 2, floor + 34, 'processes')].join(
    '',
  );
}

function drawPanel({ title, series }: Panel, sizes: readonly number[], height: number): string {
  const axis = verticalAxis(series.flatMap(({ points }) => points.map(({ y }) => y)));
  const span = sizes.at(-1)! - sizes[0];
  const place = ({ x, y }: Point): Point => ({
    x: AREA.width * (span > 0 ? (x - sizes[0]) / span : 0.5),
    y: Math.round(height * (1 - axis.share(y))),
  });
  const lines = series
    .map((one) => ({ ...one, points: one.points.map(place) }))
    .sort((a, b) => a.points.at(-1)!.y - b.points.at(-1)!.y);
  const heights = spaceOut(
    lines.map(({ points }) => points.at(-1)!.y),
    height,
  );
  const drawn = lines.map(({ name, look, points }, index) => {
    const end = { x: AREA.width + MARGIN.leader, y: heights[index] };
    const dash = Math.floor(look / TYPE_COLOURS.length) % 3;
    return (
      `<g class="series ${typeClass(look)} dash-${dash}">` +
      path('leader', `M${at(points.at(-1)!)}L${at(end)}`) +
      path('curve', `M${points.map(at).join('L')}`) +
      points.map((point) => circle('point', point, 2.6)).join('') +
      `${label('key', end.x + 4, end.y + 4, name)}</g>`
    );
  });
  const heading = label('name', -MARGIN.left + 16, -22, title + axis.note);
  return heading + drawAxes(sizes, axis, place) + drawn.join('');
}

/** Messages and delays against the number of processes, from the rows of `compare`. */
export function comparisonSvg(rows: readonly PlotRow[], options: SvgOptions = {}): string {
  const panels = panelsOf(rows);
  const sizes = [...new Set(rows.map((row) => row.nodes))].sort((a, b) => a - b);
  const names = [...new Set(rows.map((row) => row.algorithm))];
  const namesWidth = Math.max(0, ...names.map((name) => textWidth(nameOf(name), 11)));
  const height = Math.max(AREA.heightMin, (names.length + 3) * LINE_HEIGHT);
  const cell = {
    width: MARGIN.left + AREA.width + MARGIN.leader + namesWidth + 20,
    height: MARGIN.top + height + MARGIN.bottom,
  };
  const body = panels.map((panel, index) => {
    const x = (index % 2) * cell.width + MARGIN.left;
    const y = Math.floor(index / 2) * cell.height + MARGIN.top;
    return `<g transform="translate(${x} ${y})">${drawPanel(panel, sizes, height)}</g>`;
  });
  const frame = {
    title: `Comparison of ${names.join(', ')}`,
    width: cell.width * (panels.length > 1 ? 2 : 1),
    height: cell.height * Math.ceil(panels.length / 2) || MARGIN.top,
  };
  const empty = label('note', 16, 28, 'No run held, so there is nothing to plot.');
  return svgDocument('plot', frame, body.join('') || empty, options);
}
