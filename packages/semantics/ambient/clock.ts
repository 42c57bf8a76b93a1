/** The virtual clock of a standalone machine, and how it keeps in step with the timers. */
import type { Message } from '../../core/index.js';
import { isAfter } from '../../core/xstate/index.js';
import type { Ambient, Draft, LocalState, Timer } from '../host/reaction.js';
import type { Input } from '../process/state.js';
import { NO_TIMERS, type TimerSet } from '../process/timers.js';
import { EPOCH } from './globals.js';
import type { Read, Window } from './readings.js';

const TIMED = 'quorate.timed';
const ANY_TIME: Window = { earliest: EPOCH, latest: Infinity };
export const UNTOUCHED: Ambient = {
  origin: undefined,
  now: undefined,
  ticks: 0,
  waits: 0,
  ids: 0,
  delayed: NO_TIMERS,
};
/** So often in a run may time pass where that changes only the values that the machine stores. */
export const WAITS_MAX = 2;

/** An input's event, with what the sandbox must know of the timers. They are punctual. */
export function timed(
  input: Input,
  { armed }: TimerSet,
  { ambient, suspended }: LocalState,
): Message {
  const { event } = input;
  const origin = ambient?.origin;
  const dueOf = ({ due, delay }: Timer): number => due ?? origin! + delay;
  if (input.kind === 'timeout') {
    if (origin === undefined && isAfter(event.type)) return event;
    return { type: TIMED, event, due: origin === undefined ? 0 : dueOf(input.timer) };
  }
  if (origin === undefined || suspended || armed.length === 0) return event;
  return { type: TIMED, event, before: Math.min(...armed.map(dueOf)) };
}

export const unwrapped = (event: Message): Message =>
  event.type === TIMED ? (event.event as Message) : event;

export const isTimeout = (event: Message): boolean => event.type === TIMED && 'due' in event;

export function windowOf(ambient: Ambient | undefined, event: Message): Window {
  if (ambient?.now === undefined) return ANY_TIME;
  const { due, before = Infinity } = (event.type === TIMED ? event : {}) as Record<string, number>;
  const earliest = Math.max(ambient.now, due ?? 0);
  return { earliest, latest: due === undefined ? before - 1 : earliest };
}

/** A long wait that a `Date` can still show in the usual way: a year, or until the next timer. */
export const farOf = ({ candidates }: Read): number =>
  candidates.findLast((time) => time - candidates[0] < 400 * 86_400_000)!;

/** The clock starts when it is first read, and the timers that run then count from there. */
export function advance(reaction: Draft, now: number, isWait: boolean): void {
  const ambient = reaction.ambient ?? UNTOUCHED;
  const { origin = now, ticks, waits } = ambient;
  reaction.timers = reaction.timers.map((timer) =>
    'delay' in timer ? { ...timer, due: now + timer.delay } : timer,
  );
  if (now === ambient.now) return;
  const hasMoved = ambient.now !== undefined;
  reaction.ambient = {
    ...ambient,
    origin,
    now,
    ticks: ticks + Number(hasMoved),
    waits: Math.min(WAITS_MAX, waits + Number(isWait && hasMoved)),
  };
}
