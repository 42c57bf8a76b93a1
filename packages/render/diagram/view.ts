/** The part of a diagram that one call draws. */
import type { Point, SvgOptions } from '../svg.js';
import { firstEventFrom, type DiagramLayout } from './layout.js';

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
  /** Events to highlight, such as the results of a search. */
  found?: ReadonlySet<number>;
  /** Draws the messages faintly, so that a crowd of them hides nothing. */
  faded?: boolean;
  /** Leaves out the labels that the window's edges would cut. */
  wholeLabels?: boolean;
  /** Pass false to leave out the legend. */
  legend?: boolean;
}

/** One call's work. Its x counts from the window's edge, since browsers draw large ones roughly. */
export interface View extends DiagramSvgOptions {
  layout: DiagramLayout;
  left: number;
  width: number;
  /** The events that can reach into the window. */
  first: number;
  end: number;
}

/** How far a label may stretch from its event. */
export const LABEL_REACH = 200;

export function viewOf(
  layout: DiagramLayout,
  options: DiagramSvgOptions,
  left: number,
  width: number,
): View {
  // A vector's label grows with the number of processes.
  const reach =
    (layout.compact ? 30 : LABEL_REACH) +
    (layout.timestamps === 'vector' ? 20 * layout.laneY.length : 0);
  const first = firstEventFrom(layout, left - reach);
  const end = firstEventFrom(layout, left + width + reach);
  return { ...options, layout, left, width, first, end };
}

/** Whether to draw a label from `x` on. The names of the processes cover the window's left edge. */
export const hasRoomFor = (
  { wholeLabels, layout, width }: View,
  x: number,
  length: number,
): boolean => !wholeLabels || (x >= layout.gutter && x + length <= width);

export const pointOf = ({ layout, left }: View, event: number): Point => ({
  x: layout.eventX[event] - left,
  y: layout.laneY[layout.causality.diagram.events[event].process],
});

export const stepOf = ({ layout }: View, event: number): number =>
  layout.causality.diagram.events[event].step ?? event;

export const later = ({ position = Infinity }: View, step: number): string =>
  step >= position ? ' later' : '';
