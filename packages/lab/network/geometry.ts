/** Where processes stand and where their channels run, in the pixels of the panel. */
import type { Id } from '../../core/index.js';
import { toward, type Point } from '../../render/svg.js';

export interface NodePosition extends Point {
  /** Where its label goes. */
  side: 'above' | 'below' | 'left' | 'right';
  /** How far a label at the side leans away from the centre: -1 is up, and 1 is down. */
  lean: number;
  /** How wide its label may be. */
  reach: number;
  /** On a ring, the direction away from the centre. */
  angle?: number;
  /** How far the lower edge of the drawing is. */
  depth?: number;
}

export interface NetworkLayout {
  positions: Map<Id, NodePosition>;
  width: number;
  radius: number;
  /** How many lines of text there is room for beside each process. */
  lines: number;
}

/** The room that a label takes, by its number of lines. A queue is included. */
const LABEL = { width: 116, heights: [22, 44, 62, 78, 90] };
/** With so few processes, even the top and the bottom one have their labels at the side. */
const FEW = 6;
/** In a narrower panel, labels at the sides would leave too little for the channels of so few. */
const NARROW = { width: 460, processes: 4 };
const SQUARE = { processes: 8, power: 0.65 };

function sideAt(angle: number, n: number, width: number): NodePosition['side'] {
  if (n <= NARROW.processes && width < NARROW.width) {
    if (Math.sin(angle) > 0.1) return 'below';
    return n === 3 ? 'right' : 'above';
  }
  if (Math.cos(angle) < -0.3) return 'left';
  if (Math.cos(angle) > 0.3 || n <= FEW) return 'right';
  return Math.sin(angle) < 0 ? 'above' : 'below';
}

/** Clockwise in ring order, on an ellipse that leaves room for the labels outside it. */
export function ringLayout(ids: readonly Id[], width: number, height: number): NetworkLayout {
  const n = ids.length;
  const room = Math.min(width, height);
  const lines = [18, 32, 44, 64].filter((least) => room / n > least).length;
  const radius = Math.max(
    5,
    Math.min(
      n > 4 ? 25 : 28,
      room / 14,
      (room * (lines > 0 ? 0.4 : 1.05)) / n + (lines > 0 ? 2 : 0),
    ),
  );
  const turn = Number(n === 2 || n === 4);
  const angles = ids.map((_, index) => Math.PI * ((2 * index - turn) / n - 0.5));
  const sides = angles.map((angle) => sideAt(angle, n, width));
  const [top, bottom] = [Math.min, Math.max].map((pick) => pick(...angles.map(Math.sin)));
  const [above, below] = (['above', 'below'] as const).map(
    (side) => radius + LABEL.heights[lines] * (sides.includes(side) ? 1 : 0.4),
  );
  const flank = sides.includes('left') ? Math.min(LABEL.width, width / 4.4) : 34;
  const beside = radius + (lines === 0 ? 28 : flank);
  const tall = Math.max(60, height - above - below) / Math.max(1, bottom - top);
  // A small ring is drawn a little square, so that a message fits between the lowest two.
  const across = angles
    .map(Math.cos)
    .map((cos) => Math.sign(cos) * Math.abs(cos) ** (n <= SQUARE.processes ? SQUARE.power : 1));
  const wide = Math.max(40, width / 2 - beside) / Math.max(0.1, ...across);
  const [rx, ry] = [Math.min(wide, 1.7 * tall), Math.min(tall, 1.4 * wide)];
  const middle = (height + above - below) / 2;
  const positions = angles.map((angle, index): [Id, NodePosition] => {
    const [x, sin] = [width / 2 + rx * across[index], Math.sin(angle)];
    const y = middle + ry * (sin - (top + bottom) / 2);
    const [side, edge] = [sides[index], Math.min(x, width - x)];
    // One that is off the middle has a mirror image, and their labels must not meet.
    const centred = 2 * Math.min(edge, Math.round(width / 2 - edge) || edge) - 6;
    const reach = side === 'left' || side === 'right' ? edge - radius - 14 : centred;
    return [
      ids[index],
      { x, y, side, reach, angle, depth: height - y, lean: n > FEW ? sin : 0.4 * sin },
    ];
  });
  return { positions: new Map(positions), width, radius, lines };
}

/** From rim to rim, `aside` pixels to the right so that the two directions do not meet. */
export function channelOf(
  { positions, radius }: NetworkLayout,
  from: Id,
  to: Id,
  aside = 0,
): [Point, Point] {
  const [a, b] = [positions.get(from)!, positions.get(to)!];
  const share = aside / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
  const shift = ({ x, y }: Point): Point => ({
    x: x - (b.y - a.y) * share,
    y: y + (b.x - a.x) * share,
  });
  return [shift(toward(a, b, radius + 5)), shift(toward(b, a, radius + 5))];
}
