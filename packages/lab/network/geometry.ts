/** Where processes stand and where messages are, in the pixels of the panel. */
import type { Id, Message } from '../../core/index.js';
import { toward, type Box, type Point } from '../../render/svg.js';
import { truncate } from '../../render/text.js';
import type { Flight } from '../model/timeline.js';

export interface Seat extends Point {
  /** Where its label goes. */
  side: 'above' | 'below' | 'left' | 'right';
  /** How far a label at the side leans away from the centre: -1 is up, and 1 is down. */
  lean: number;
  /** How wide its label may be. */
  reach: number;
}

export interface Ring {
  seats: Map<Id, Seat>;
  radius: number;
  /** How many lines of text there is room for beside each process. */
  lines: number;
}

/** The room that a label takes, by its number of lines. A queue is included. */
const LABEL = { width: 116, heights: [6, 42, 58] };
/** With so few processes, even the top and the bottom one have their labels at the side. */
const FEW = 6;
/** In a narrower panel, labels at the sides would leave too little for the channels of so few. */
const NARROW = { width: 460, processes: 4 };

function sideAt(angle: number, n: number, width: number): Seat['side'] {
  if (n <= NARROW.processes && width < NARROW.width)
    return Math.sin(angle) < 0.1 ? 'above' : 'below';
  if (Math.cos(angle) < -0.3) return 'left';
  if (Math.cos(angle) > 0.3 || n <= FEW) return 'right';
  return Math.sin(angle) < 0 ? 'above' : 'below';
}

/** Clockwise in ring order, on an ellipse that leaves room for the labels outside it. */
export function ringOf(ids: readonly Id[], width: number, height: number): Ring {
  const n = ids.length;
  const room = Math.min(width, height);
  const lines = room / n > 38 ? 2 : room / n > 17 ? 1 : 0;
  const radius = Math.max(5, Math.min(34, room / 13, (room * (lines > 0 ? 0.58 : 1.1)) / n));
  const turn = Number(n === 2 || n === 4);
  const angles = ids.map((_, index) => Math.PI * ((2 * index - turn) / n - 0.5));
  const sides = angles.map((angle) => sideAt(angle, n, width));
  const [top, bottom] = [Math.min, Math.max].map((pick) => pick(...angles.map(Math.sin)));
  const [above, below] = (['above', 'below'] as const).map(
    (side) => radius + LABEL.heights[lines] * (sides.includes(side) ? 1 : 0.45),
  );
  const flank = sides.includes('right') ? Math.min(LABEL.width, width / 4.6) : 34;
  const beside = radius + (lines === 0 ? 6 : flank);
  const tall = Math.max(60, height - above - below) / Math.max(1, bottom - top);
  const wide = Math.max(40, width / 2 - beside) / Math.max(0.1, ...angles.map(Math.cos));
  const [rx, ry] = [Math.min(wide, 1.45 * tall), Math.min(tall, 1.4 * wide)];
  const middle = (height + above - below) / 2;
  const seats = angles.map((angle, index): [Id, Seat] => {
    const [x, sin] = [width / 2 + rx * Math.cos(angle), Math.sin(angle)];
    const y = middle + ry * (sin - (top + bottom) / 2);
    const [side, edge] = [sides[index], Math.min(x, width - x)];
    // One that is off the middle has a mirror image, and their labels must not meet.
    const centred = 2 * Math.min(edge, Math.round(width / 2 - edge) || edge) - 6;
    const reach = side === 'left' || side === 'right' ? edge - radius - 14 : centred;
    return [ids[index], { x, y, side, reach, lean: n > FEW ? sin : 0.4 * sin }];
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

export const ASIDE = 8;
const LETTER_WIDTH = 6.4;
/** With more messages than these, types are shortened, and then nothing gives way. */
const CROWD = { shortened: 14, hopeless: 150 };
/** With more than these, messages jump from one third of the way to the next and do not glide. */
export const GLIDING_MAX = 24;
const NUDGES = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7].map((count) => count * 0.07);

/** The first few letters that no other type begins with: REQ, RELE and RELI. */
function shortType(type: string, types: readonly string[]): string {
  const letters = [...type];
  const isOwn = (start: string): boolean =>
    types.every((other) => other === type || !other.startsWith(start));
  const starts = [3, 4, 5].map((length) => letters.slice(0, length).join(''));
  return starts.find(isOwn) ?? starts[2];
}

const overlap = (a: Box, b: Box): boolean =>
  2 * Math.abs(a.x - b.x) < a.width + b.width + 8 &&
  2 * Math.abs(a.y - b.y) < a.height + b.height + 6;

/** `ELECTION(3)` or `MESSAGE(1,0,2)`, where a message carries a few numbers and nothing else. */
function fullLabel({ type, ...payload }: Message): string {
  const [value, ...more] = Object.values(payload);
  const numbers = [value].flat();
  const isBrief = more.length === 0 && numbers.length <= 4 && numbers.every(Number.isFinite);
  return truncate(type, 14) + (isBrief ? `(${numbers})` : '');
}

/** In a crowd, messages of one type that follow each other on a channel go as one. */
function convoysOf(flights: readonly Flight[], position: number): Flight[][] {
  const convoys: Flight[][] = [];
  const latest = new Map<string, Flight[]>();
  for (const flight of flights) {
    const channel = `${flight.from} ${flight.to}`;
    const isAlone = flights.length <= CROWD.shortened || (flight.end ?? position) < position;
    const convoy = latest.get(channel);
    if (!isAlone && convoy?.[0].message.type === flight.message.type) {
      convoy.push(flight);
    } else {
      convoys.push([flight]);
      if (!isAlone) latest.set(channel, convoys.at(-1)!);
    }
  }
  return convoys;
}

/**
 * A message is as far along its channel as the run is between its send and its end. It gives way to
 * those that are placed before it, but never passes an older one on the same channel.
 * The one that has just been delivered stands at its receiver's door.
 */
export function placeFlights(
  ring: Ring,
  flights: readonly Flight[],
  position: number,
  types: readonly string[],
  delivered?: Flight,
): PlacedFlight[] {
  const size = 2 * ring.radius - 4;
  const taken: Box[] = [...ring.seats.values()].map(({ x, y }) => ({
    x,
    y,
    width: size,
    height: size,
  }));
  const ahead = new Map<string, number>();
  const inOrder = delivered
    ? [delivered, ...flights.filter((each) => each !== delivered)]
    : flights;
  return convoysOf(inOrder, position).map(([flight, ...followers]) => {
    const { from, to, start, end = position + 4, message } = flight;
    const [channel, isEnding] = [`${from} ${to}`, end < position];
    const exact = start === end ? 0.5 : (position - 1 - start) / (end - start);
    const progress = flights.length > GLIDING_MAX ? Math.round(3 * exact) / 3 : exact;
    const shares = NUDGES.map((nudge) => 0.18 + 0.6 * progress + nudge).filter(
      (share) => share > 0 && share < (ahead.get(channel) ?? 1),
    );
    const full = fullLabel(message);
    const short =
      shortType(message.type, types) + (followers.length > 0 ? `×${followers.length + 1}` : '');
    const boxAt = (share: number, label: string, aside = ASIDE): PlacedFlight => {
      const [a, b] = channelOf(ring, from, to, aside);
      const [x, y] = [a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share];
      const roomy = label === full && flights.length <= CROWD.shortened;
      const width = (roomy ? 14 : 7) + LETTER_WIDTH * label.length;
      return { flight, label, share, x, y, width, height: roomy ? 19 : 14 };
    };
    const fit = (label: string, aside?: number): PlacedFlight | undefined => {
      for (const share of shares) {
        const box = boxAt(share, label, aside);
        if (!taken.some((other) => overlap(box, other))) return box;
      }
      return undefined;
    };
    const placed =
      (flights.length <= CROWD.shortened || flight === delivered
        ? (fit(full) ?? fit(full, 2.4 * ASIDE))
        : undefined) ??
      (flights.length <= CROWD.hopeless ? (fit(short) ?? fit(short, 3.2 * ASIDE)) : undefined) ??
      boxAt(shares[0] ?? 0.05, short);
    taken.push(placed);
    if (!isEnding || flight === delivered) ahead.set(channel, placed.share);
    return placed;
  });
}
