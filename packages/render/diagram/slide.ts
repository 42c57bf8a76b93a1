/** A long space-time diagram, wrapped into rows like a musical score. */
import { svgDocument } from '../svg.js';
import { textWidth } from '../text.js';
import { labelWidth, unreceivedLabel, type DiagramLayout } from './layout.js';
import { diagramSvg, LEGEND_HEIGHT_MAX } from './svg.js';
import type { DiagramSvgOptions } from './view.js';

const SLIDE_RATIO = 16 / 9;
const ROW_GAP = 18;
const OVERLAP_MIN = 50;

/** Each row repeats as much of the one before as the widest label takes, so each is whole in one. */
function overlapOf(layout: DiagramLayout): number {
  const { events, messages, spans } = layout.causality.diagram;
  const texts = [
    ...messages.map(({ receive, type }) => (receive === undefined ? unreceivedLabel(type) : '')),
    ...spans.map(({ process, label = '' }) => (process === undefined ? label : '')),
  ];
  return [
    ...events.map((_, event) => labelWidth(layout, event)),
    ...texts.map((text) => textWidth(text, 11)),
  ].reduce((widest, width) => Math.max(widest, width), OVERLAP_MIN);
}

/** As `diagramSvg`, in as many rows as let it be shown largest on a 16:9 slide. */
export function slideSvg(
  layout: DiagramLayout,
  options: Omit<DiagramSvgOptions, 'window'> = {},
): string {
  const margin = layout.gutter + overlapOf(layout);
  const widthOf = (rows: number): number => (layout.width - margin) / rows + margin;
  const heightOf = (rows: number): number =>
    rows * (layout.height + ROW_GAP) - ROW_GAP + LEGEND_HEIGHT_MAX;
  const slideWidth = (rows: number): number =>
    Math.max(widthOf(rows), heightOf(rows) * SLIDE_RATIO);
  let rows = 1;
  while (slideWidth(rows + 1) < slideWidth(rows)) rows++;
  if (rows === 1) return diagramSvg(layout, options);
  const width = widthOf(rows);
  const body = Array.from({ length: rows }, (_, row) => {
    const window = { left: row * (width - margin), width };
    const svg = diagramSvg(layout, {
      ...options,
      window,
      wholeLabels: true,
      legend: row === rows - 1,
      standalone: false,
    });
    return `<g transform="translate(0 ${row * (layout.height + ROW_GAP)})">${svg}</g>`;
  });
  const frame = { title: `Space-time diagram in ${rows} rows`, width, height: heightOf(rows) };
  return svgDocument('diagram', frame, body.join(''), options);
}
