/** Where the messages are on their channels, and how much of their names there is room for. */
import type { Message } from '../../core/index.js';
import type { Box } from '../../render/svg.js';
import { truncate } from '../../render/text.js';
import type { Flight } from '../model/timeline.js';
import { channelOf, type NetworkLayout } from './geometry.js';

/** `x` and `y` are its centre. */
export interface PlacedFlight extends Box {
  flight: Flight;
  label: string;
  /** How far along its channel it is. */
  share: number;
}

export const ASIDE = 8;
const LETTER_WIDTH = 6.4;
/** With more messages than these, types are shortened, and then messages are mere dots. */
const CROWD = { shortened: 14, dots: 60 };
/** The length of channel that a message leaves for each one behind it. */
const HEADWAY = 64;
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
  ring: NetworkLayout,
  flights: readonly Flight[],
  position: number,
  types: readonly string[],
  delivered?: Flight,
): PlacedFlight[] {
  const size = 2 * ring.radius - 4;
  const taken: Box[] = [...ring.positions.values()].map(({ x, y }) => ({
    x,
    y,
    width: size,
    height: size,
  }));
  const ahead = new Map<string, number>();
  const inOrder = delivered
    ? [delivered, ...flights.filter((each) => each !== delivered)]
    : flights;
  const convoys = convoysOf(inOrder, position);
  const behind = new Map<string, number>();
  for (const [{ from, to }] of convoys)
    behind.set(`${from} ${to}`, (behind.get(`${from} ${to}`) ?? 0) + 1);
  return convoys.map(([flight, ...followers]) => {
    const { from, to, start, end = position + 4, message } = flight;
    const [channel, isEnding] = [`${from} ${to}`, end < position];
    const exact = start === end ? 0.5 : (position - 1 - start) / (end - start);
    const progress = flights.length > GLIDING_MAX ? Math.round(3 * exact) / 3 : exact;
    behind.set(channel, behind.get(channel)! - 1);
    const [tail, head] = channelOf(ring, from, to);
    const headway =
      (behind.get(channel)! * HEADWAY) / (Math.hypot(head.x - tail.x, head.y - tail.y) || 1);
    const wanted = 0.18 + 0.6 * Math.min(1, Math.max(progress, headway / 0.6));
    const shares = NUDGES.map((nudge) => wanted + nudge).filter(
      (share) => share > 0 && share < (ahead.get(channel) ?? 1),
    );
    const full = fullLabel(message);
    const short =
      shortType(message.type, types) + (followers.length > 0 ? `×${followers.length + 1}` : '');
    const boxAt = (share: number, label: string, aside = ASIDE): PlacedFlight => {
      const [a, b] = channelOf(ring, from, to, aside);
      const [x, y] = [a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share];
      if (!label) return { flight, label, share, x, y, width: 7, height: 7 };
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
      (flights.length <= CROWD.dots ? (fit(short) ?? fit(short, 3.2 * ASIDE)) : undefined) ??
      boxAt(shares[0] ?? 0.05, flights.length <= CROWD.shortened ? short : '');
    taken.push(placed);
    if (!isEnding || flight === delivered) ahead.set(channel, placed.share);
    return placed;
  });
}
