/** Fits a diagram's lanes and columns to the room that its panel has. */
import { LEGEND_HEIGHT_MAX } from '../../render/diagram/svg.js';
import type { DiagramLayout } from '../../render/index.js';
import type { Size } from '../ui/hooks.js';

const SCALE = { min: 0.85, max: 1.7 };
const STRETCH_MAX = 3.5;
const LANE_GROWTH_MAX = 36;
/** With more lanes than fit at this height, the diagram scrolls. */
const LANE_MIN = { run: 1, alone: 14 };
/** For the legend and a scroll bar. */
const FOOT = LEGEND_HEIGHT_MAX + 12;

export const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

/** Whether every lane can be seen without squeezing them. */
export const hasRoomFor = (layout: DiagramLayout, { height }: Size): boolean =>
  (layout.height + FOOT) * SCALE.min <= height;

/** Lettering grows with the view, as on a projector, but not so that lanes go out of sight. */
export function scaleOf(layout: DiagramLayout, room: Size, alone?: boolean): number {
  const [across, down] = [room.width / layout.width, room.height / (layout.height + FOOT)];
  const wanted =
    alone && across >= SCALE.min ? across : Math.max(1, room.width / (alone ? 1100 : 850));
  return clamp(Math.min(wanted, down), SCALE.min, SCALE.max);
}

/** A small diagram is spread out, so that its arrows are told apart. Many lanes are squeezed. */
export function fitted(
  layout: DiagramLayout,
  { width, height }: Size,
  alone?: boolean,
): DiagramLayout {
  const { gutter, eventX, stepX, messageEndX, partitionLabelX, laneY, laneHeight } = layout;
  const across = clamp((width - gutter) / (layout.width - gutter), 1, STRETCH_MAX);
  const move = (x: number): number => gutter + (x - gutter) * across;
  const least = layout.compact ? LANE_MIN[alone ? 'alone' : 'run'] - laneHeight : 0;
  const spare = clamp((height - FOOT - layout.height) / laneY.length, least, LANE_GROWTH_MAX);
  return {
    ...layout,
    height: layout.height + spare * laneY.length,
    laneHeight: laneHeight + spare,
    laneY: laneY.map((y, lane) => y + spare * (lane + 0.5)),
    ...(across > 1 && {
      width: move(layout.width),
      eventX: eventX.map(move),
      stepX: stepX.map(move),
      messageEndX: messageEndX.map(move),
      partitionLabelX: new Map([...partitionLabelX].map(([span, x]) => [span, move(x)])),
    }),
  };
}
