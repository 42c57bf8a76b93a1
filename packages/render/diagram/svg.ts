/** Draws a space-time diagram that has been laid out, or only the part of it in a window. */
import type { DiagramMessage, DiagramSpan } from '../../core/causality/diagram.js';
import { captionOf, firstEventFrom, LABEL_LINE, laneBelowEnd, laneName } from './layout.js';
import { eventTitle, positionX, stampOf, unreceivedLabel, type DiagramLayout } from './layout.js';
import { cross, eventMark, legend, spanMark, type LegendEntry } from './marks.js';
import { typeClass } from '../style.js';
import { arrowhead, at, label, path, rect, round, svgDocument } from '../svg.js';
import { headOutline, tooltip, toward, type Point, type SvgOptions } from '../svg.js';

export interface DiagramSvgOptions extends SvgOptions {
  /** The part to draw, in the layout's pixels. The names of the processes stay in view. */
  window?: { left: number; width: number };
  /** The event whose past and future are shaded. */
  selected?: number;
  /** How many steps are done. What comes later is faint. Without a trace, each event is a step. */
  position?: number;
  /**
   * For a screen. Arrows of one look share a path, and so do the plain dots of a compact diagram.
   * They have no `data-` attributes then, and a browser draws them sooner.
   */
  merged?: boolean;
  /** By event: text in place of its timestamp, such as a student's answer. */
  stamps?: ReadonlyMap<number, string>;
}

/** One call's work. Its x counts from the window's edge, since browsers draw large ones roughly. */
interface View extends DiagramSvgOptions {
  layout: DiagramLayout;
  left: number;
  width: number;
  /** The events that can reach into the window. */
  first: number;
  end: number;
}

const LEGEND_HEIGHT = 22;
const LABEL_REACH = 200;
/** More arrows than these that only pass through a window would paint it over, and are left out. */
const PASSING_MAX = 300;

const pointOf = ({ layout, left }: View, event: number): Point => ({
  x: layout.eventX[event] - left,
  y: layout.laneY[layout.causality.diagram.events[event].process],
});

const stepOf = ({ layout }: View, event: number): number =>
  layout.causality.diagram.events[event].step ?? event;

const later = ({ position = Infinity }: View, step: number): string =>
  step >= position ? ' later' : '';

function drawSpan(view: View, span: DiagramSpan): string {
  const { layout, left, width } = view;
  const start = (span.start < 0 ? layout.gutter + 8 : layout.stepX[span.start]) - left;
  const end = (span.end === undefined ? layout.width - 12 : layout.stepX[span.end]) - left;
  if (end < -LABEL_REACH || start > width + 10) return '';
  const [from, to] = [Math.max(start, -20), Math.min(Math.max(end, -20), width + 20)];
  let mark: string;
  if (span.process === undefined) {
    const labelX = (layout.partitionLabelX.get(span) ?? 0) - left;
    mark = rect('partition', { x: from, y: 2, width: to - from, height: layout.height - 8 });
    mark += label('fault', labelX, 15, span.label ?? '');
  } else {
    const y = layout.laneY[span.process];
    mark = spanMark(span.kind, from, to, y);
    if (span.kind === 'crashed') mark += cross({ x: from, y });
  }
  const words: Partial<Record<string, string>> = { ...layout.causality.diagram.legend };
  const kind = words[span.kind] ?? span.kind;
  const name = span.label === undefined ? kind : `${kind}: ${span.label}`;
  return `<g class="span${later(view, span.start)}">${tooltip(name)}${mark}</g>`;
}

/** On each lane, the past ends at one event and the future begins at one. */
function drawCones(view: View, selected: number): string {
  const { layout, width } = view;
  const { causality, laneY, laneHeight } = layout;
  const { past, future } = causality.cone(selected);
  const edge = (event: number, side: number): number =>
    (layout.eventX[event] ?? side * Infinity) - view.left - (event === selected ? 0 : side * 10);
  const pastEnd = past.map((event) => edge(event, -1));
  const futureStart = future.map((event) => edge(event, 1));
  const cone = (className: string, edges: number[], side: number): string => {
    const corners = laneY.flatMap((y, process) => {
      const x = Math.min(Math.max(edges[process], 0), width);
      return [at({ x, y: y - laneHeight / 2 }), at({ x, y: y + laneHeight / 2 })];
    });
    return path(className, `M${corners.join('L')}H${side}V${laneY[0] - laneHeight / 2}Z`);
  };
  return cone('cone-past', pastEnd, 0) + cone('cone-future', futureStart, round(width));
}

interface Arrow {
  wire: string;
  head: string;
}

function arrowOf(view: View, send: number, receive: number): Arrow {
  const [from, end] = [pointOf(view, send), pointOf(view, receive)];
  const bend = { x: (from.x + end.x) / 2, y: from.y - 24 };
  const isLoop = from.y === end.y;
  const tip = toward(end, isLoop ? bend : from, 5);
  return {
    wire: `M${at(from)}${isLoop ? `Q${at(bend)} ` : 'L'}${at(tip)}`,
    head: headOutline(isLoop ? bend : from, tip),
  };
}

const drawArrow = ({ wire, head }: Arrow): string => path('wire', wire) + path('head', head);

const classOf = (view: View, { send, type }: DiagramMessage): string =>
  `message ${typeClass(view.layout.types.indexOf(type ?? ''))}${later(view, stepOf(view, send))}`;

function drawMessage(view: View, position: number): string {
  const { layout } = view;
  const { events, messages } = layout.causality.diagram;
  const { send, receive, to, type, lostAt } = messages[position];
  const open = (more: string): string =>
    `<g class="${classOf(view, messages[position])}${more}" data-message="${position}">`;
  if (receive !== undefined) return `${open('')}${drawArrow(arrowOf(view, send, receive))}</g>`;
  const from = pointOf(view, send);
  const x = layout.messageEndX[position] - view.left;
  const lane = laneBelowEnd(events[send].process, to);
  const end = { x, y: layout.laneY[0] + (lane - 0.5) * layout.laneHeight };
  const isLost = lostAt !== undefined;
  const aside = label(
    `aside ${isLost ? 'fault' : 'note'}`,
    x + 8,
    end.y + 4,
    unreceivedLabel(type),
  );
  return (
    open(isLost ? ' unreceived lost' : ' unreceived') +
    tooltip(
      `${type} to ${layout.causality.diagram.processes[to]}, ${isLost ? 'lost' : 'in flight'}`,
    ) +
    path('wire', `M${at(from)}L${at(end)}`) +
    (isLost ? cross(end) : arrowhead(from, end)) +
    `${layout.compact ? '' : aside}</g>`
  );
}

function drawMessages(view: View): string {
  const { layout, left, first, end } = view;
  const bundles = new Map<string, Arrow>();
  let svg = '';
  const { messages } = layout.causality.diagram;
  const [ending, passing]: number[][] = [[], []];
  messages.forEach(({ send, receive = -1 }, position) => {
    if (send >= end || layout.messageEndX[position] <= left - LABEL_REACH) return;
    (send < first && receive >= end ? passing : ending).push(position);
  });
  (passing.length > PASSING_MAX ? ending : [...passing, ...ending]).forEach((position) => {
    const message = messages[position];
    const { send, receive } = message;
    if (!view.merged || receive === undefined) {
      svg += drawMessage(view, position);
      return;
    }
    const [name, arrow] = [classOf(view, message), arrowOf(view, send, receive)];
    const { wire = '', head = '' } = bundles.get(name) ?? {};
    bundles.set(name, { wire: wire + arrow.wire, head: head + arrow.head });
  });
  for (const [name, bundle] of bundles) svg += `<g class="${name}">${drawArrow(bundle)}</g>`;
  return svg;
}

function eventLabels(layout: DiagramLayout, event: number, { x, y }: Point, stamp: string): string {
  const [captionY, stampY] = layout.labelBelow[event]
    ? [y + 19, y + 19 + LABEL_LINE]
    : [y - 12, y - 12 - LABEL_LINE];
  return (
    (layout.compact
      ? ''
      : label('caption', x, captionY, captionOf(layout.causality.diagram, event))) +
    (stamp && label('caption stamp', x, layout.compact ? y - 9 : stampY, stamp))
  );
}

function drawEvent(view: View, event: number): string {
  const { layout, selected, stamps } = view;
  const { causality } = layout;
  const point = pointOf(view, event);
  const order = selected === undefined ? undefined : causality.compare(event, selected);
  const stamp = stamps?.get(event) ?? stampOf(causality, layout.timestamps, event);
  return (
    `<g class="event${order ? ` ${order}` : ''}${later(view, stepOf(view, event))}" data-event="${event}">` +
    tooltip(eventTitle(causality.diagram, event)) +
    eventMark(point, order) +
    eventLabels(layout, event, point, stamp) +
    '</g>\n'
  );
}

function drawEvents(view: View): string {
  const { layout, first, end, merged, selected, position } = view;
  const events = Array.from({ length: end - first }, (_, nth) => first + nth);
  const isPlain =
    layout.compact && layout.timestamps === 'none' && (selected ?? position) === undefined;
  return merged && isPlain
    ? path('dots', events.map((event) => `M${at(pointOf(view, event))}h0`).join(''))
    : events.map((event) => drawEvent(view, event)).join('');
}

/** One event with its labels, as SVG elements around the origin, for a page to lay over a diagram. */
export function eventSvg(layout: DiagramLayout, event: number): string {
  const [origin, stamp] = [{ x: 0, y: 0 }, stampOf(layout.causality, layout.timestamps, event)];
  return eventMark(origin) + eventLabels(layout, event, origin, stamp);
}

function drawNames({ layout }: View): string {
  const { gutter, height, laneY } = layout;
  const names = layout.causality.diagram.processes.map(
    (name, process) =>
      `<g data-process="${process}">${tooltip(name)}` +
      `${label('name process', gutter - 10, laneY[process] + 4.5, laneName(name))}</g>`,
  );
  return rect('paper', { x: 0, y: 0, width: gutter, height }) + names.join('');
}

function legendEntries({ causality }: DiagramLayout, selected?: number): Set<LegendEntry> {
  const { spans, messages } = causality.diagram;
  const entries = new Set<LegendEntry>(
    selected === undefined ? [] : ['before', 'after', 'concurrent'],
  );
  for (const { kind } of spans) entries.add(kind);
  if (messages.some(({ lostAt }) => lostAt !== undefined)) entries.add('lost');
  return entries;
}

/**
 * A space-time diagram as SVG. Each event has `data-event` and each arrow `data-message`: their
 * positions in the diagram. A legend, where there is one, adds a line below `layout.height`.
 *
 * @example diagramSvg(layoutDiagram(diagramOf(trace), { timestamps: 'vector' }))
 */
export function diagramSvg(layout: DiagramLayout, options: DiagramSvgOptions = {}): string {
  const { window, selected, position } = options;
  const { diagram } = layout.causality;
  const types = layout.compact ? layout.types : [];
  const key = legend(
    legendEntries(layout, selected),
    types,
    { x: 10, y: layout.height + 8 },
    diagram.legend,
  );
  const { left, width } = window ?? { left: 0, width: Math.max(layout.width, key.right) };
  // A vector's label grows with the number of processes.
  const reach =
    (layout.compact ? 30 : LABEL_REACH) +
    (layout.timestamps === 'vector' ? 20 * diagram.processes.length : 0);
  const first = firstEventFrom(layout, left - reach);
  const end = firstEventFrom(layout, left + width + reach);
  const view: View = { ...options, layout, left, width, first, end };

  const laneEnd = round(Math.min(layout.width - 12 - left, width));
  const spans = (across: boolean): string[] =>
    diagram.spans
      .filter(({ process }) => (process === undefined) === across)
      .map((span) => drawSpan(view, span));
  const cursor = position === undefined ? undefined : round(positionX(layout, position) - left);
  // A legend that is wider than the window shrinks about its left end.
  const share = width / key.right;
  const shrunk = `translate(0 ${round((layout.height + 8) * (1 - share))}) scale(${share})`;
  const patterned = (svg: string): string =>
    layout.compact && !options.merged ? `<g class="patterned">${svg}</g>` : svg;
  const body = [
    spans(true).join(''),
    selected === undefined ? '' : drawCones(view, selected),
    path('lane', layout.laneY.map((y) => `M0 ${y}H${laneEnd}`).join('')),
    spans(false).join(''),
    cursor === undefined ? '' : path('cursor', `M${cursor} 2V${layout.height - 4}`),
    patterned(drawMessages(view)),
    drawEvents(view),
    drawNames(view),
    patterned(key.right > width ? `<g transform="${shrunk}">${key.svg}</g>` : key.svg),
  ];
  const title = `Space-time diagram of ${diagram.events.length} events at ${diagram.processes.length} processes`;
  const height = layout.height + (key.svg ? LEGEND_HEIGHT : 0);
  return svgDocument('diagram', { title, width, height }, body.join('\n'), options);
}
