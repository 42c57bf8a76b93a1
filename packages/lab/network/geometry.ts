/** Where processes stand and where messages are, in the pixels of the panel. */
import type { Id } from '../../core/index.js';
import { toward, type Box, type Point } from '../../render/svg.js';
import { truncate } from '../../render/text.js';
import type { Flight } from '../model/timeline.js';

export interface Seat extends Point {
  /** Where its label goes. */
  side: 'above' | 'below' | 'left' | 'right';
  /** How far a label at the side leans away from the centre: -1 is up, and 1 is down. */
  lean: number;
}

export interface Ring {
  seats: Map<Id, Seat>;
  radius: number;
  /** How many lines of text there is room for beside each process. */
  lines: number;
}

/** The room that a label takes, by its number of lines. A queue is included. */
const LABEL = { width: 84, heights: [6, 42, 56] };

/** Clockwise in ring order, on an ellipse that leaves room for the labels outside it. */
export function ringOf(ids: readonly Id[], width: number, height: number): Ring {
  const n = ids.length;
  const room = Math.min(width, height);
  const lines = room / n > 38 ? 2 : room / n > 19 ? 1 : 0;
  const radius = Math.max(5, Math.min(32, room / 15, (room * (lines > 0 ? 0.6 : 1.1)) / n));
  const turn = Number(n === 2 || n === 4);
  const angles = ids.map((_, index) => Math.PI * ((2 * index - turn) / n - 0.5));
  const sides = angles.map((angle): Seat['side'] => {
    if (n > 4 && Math.abs(Math.cos(angle)) > 0.3) return Math.cos(angle) < 0 ? 'left' : 'right';
    return Math.sin(angle) < -0.01 ? 'above' : 'below';
  });
  const [top, bottom] = [Math.min, Math.max].map((pick) => pick(...angles.map(Math.sin)));
  const above = radius + LABEL.heights[lines];
  const below = radius + LABEL.heights[lines] * (sides.includes('below') ? 1 : 0.5);
  const beside = radius + (lines === 0 ? 6 : n > 4 ? LABEL.width : 50);
  const tall = Math.max(60, height - above - below) / Math.max(1, bottom - top);
  const wide = Math.max(40, width / 2 - beside) / Math.max(0.1, ...angles.map(Math.cos));
  const [rx, ry] = [Math.min(wide, (n > 4 ? 1.35 : 1.7) * tall), Math.min(tall, 1.4 * wide)];
  const middle = (height + above - below) / 2;
  const seats = angles.map((angle, index): [Id, Seat] => {
    const [x, sin] = [width / 2 + rx * Math.cos(angle), Math.sin(angle)];
    const y = middle + ry * (sin - (top + bottom) / 2);
    return [ids[index], { x, y, side: sides[index], lean: n > 6 ? sin : 0 }];
  });
  return { seats: new Map(seats), radius, lines };
}

/** From rim to rim, `aside` pixels to the right so that the two directions do not meet. */
export function channelOf({ seats, radius }: Ring, from: Id, to: Id, aside = 0): [Point, Point] {
  const [a, b] = [seats.get(from)!, seats.get(to)!];
  const share = aside / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
  const shift = ({ x, y }: Point): Point => ({
    x: x - (b.y - a.y) * share,
    y: y + (b.x - a.x) * share,
  });
  return [shift(toward(a, b, radius + 5)), shift(toward(b, a, radius + 5))];
}

/** `x` and `y` are its centre. */
export interface PlacedFlight extends Box {
  flight: Flight;
  label: string;
  /** How far along its channel it is. */
  share: number;
}

export const ASIDE = 7;
const LETTER_WIDTH = 6.4;
/** With more messages than these, types are shortened, and then nothing gives way. */
const CROWD = { shortened: 14, hopeless: 150 };
const NUDGES = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7].map((count) => count * 0.07);

/** The first few letters that no other type begins with: REQ, RELE and RELI. */
export function shortType(type: string, types: readonly string[]): string {
  const letters = [...type];
  const isOwn = (start: string): boolean =>
    types.every((other) => other === type || !other.startsWith(start));
  const starts = [3, 4, 5].map((length) => letters.slice(0, length).join(''));
  return starts.find(isOwn) ?? starts[2];
}

const overlap = (a: Box, b: Box): boolean =>
  2 * Math.abs(a.x - b.x) < a.width + b.width + 8 &&
  2 * Math.abs(a.y - b.y) < a.height + b.height + 6;

/**
 * A message is as far along its channel as the run is between its send and its end. It gives way to
 * those that are placed before it, but never passes an older one on the same channel.
 */
export function placeFlights(
  ring: Ring,
  flights: readonly Flight[],
  position: number,
  types: readonly string[],
): PlacedFlight[] {
  const size = 2 * ring.radius - 4;
  const taken: Box[] = [...ring.seats.values()].map(({ x, y }) => ({
    x,
    y,
    width: size,
    height: size,
  }));
  const ahead = new Map<string, number>();
  return flights.map((flight) => {
    const { from, to, start, end = position + 4, message } = flight;
    const [channel, isEnding] = [`${from} ${to}`, end < position];
    const [a, b] = channelOf(ring, from, to, ASIDE);
    const progress = start === end ? 0.5 : (position - 1 - start) / (end - start);
    const shares = NUDGES.map((nudge) => 0.16 + 0.62 * progress + nudge).filter(
      (share) => share > 0 && share < (ahead.get(channel) ?? 1),
    );
    const [full, short] = [truncate(message.type, 14), shortType(message.type, types)];
    const boxAt = (share: number, label: string): PlacedFlight => {
      const [x, y] = [a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share];
      const roomy = label === full && flights.length <= CROWD.shortened;
      const width = (roomy ? 14 : 7) + LETTER_WIDTH * label.length;
      return { flight, label, share, x, y, width, height: roomy ? 19 : 14 };
    };
    const fit = (label: string): PlacedFlight | undefined =>
      shares
        .map((share) => boxAt(share, label))
        .find((box) => !taken.some((other) => overlap(box, other)));
    const placed =
      (isEnding || flights.length <= CROWD.shortened ? fit(full) : undefined) ??
      (flights.length <= CROWD.hopeless ? fit(short) : undefined) ??
      boxAt(shares[0] ?? 0.05, short);
    taken.push(placed);
    if (!isEnding) ahead.set(channel, placed.share);
    return placed;
  });
}
