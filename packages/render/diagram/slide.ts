/** A long space-time diagram, wrapped into rows like a musical score. */
import { svgDocument } from '../svg.js';
import type { DiagramLayout } from './layout.js';
import { diagramSvg, LEGEND_HEIGHT_MAX } from './svg.js';
import type { DiagramSvgOptions } from './view.js';

const SLIDE_RATIO = 16 / 9;
const ROW_GAP = 18;
/** Each row repeats this much of the one before, so that no label is lost at a break. */
const OVERLAP = 50;

/** As `diagramSvg`, in as many rows as let it be shown largest on a 16:9 slide. */
export function slideSvg(
  layout: DiagramLayout,
  options: Omit<DiagramSvgOptions, 'window'> = {},
): string {
  const margin = layout.gutter + OVERLAP;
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
      legend: row === rows - 1,
      standalone: false,
    });
    return `<g transform="translate(0 ${row * (layout.height + ROW_GAP)})">${svg}</g>`;
  });
  const frame = { title: `Space-time diagram in ${rows} rows`, width, height: heightOf(rows) };
  return svgDocument('diagram', frame, body.join(''), options);
}
