import type { JsonObject, Message } from '../../core/index.js';
import type { Edge } from './transitions.js';
import type { Known } from '../cache/transition-cache.js';

export interface Countdown {
  /** As `Site.timers` numbers it. */
  readonly timer: number;
  readonly ticks: number;
}

/** What a timer does when it fires. */
export interface TimerKind {
  readonly id: string;
  readonly section: number;
  readonly event: Message;
}

/** All that is true of one process at one moment, its inbox aside. */
export interface Situation {
  status: 'up' | 'paused' | 'crashed';
  /** One for each section. None while crashed. */
  locals: readonly Known[];
  /** While crashed: what each section has stored. */
  stored: readonly (JsonObject | undefined)[];
  jobsDone: number;
  awaitsReady: boolean;
  draws: readonly { section: number; name: string; below: number }[];
  /** In the order of arming. */
  countdowns: readonly Countdown[];
  /** Indexes, sorted. */
  suspects: readonly number[];
  /** Suspects that have been back since. If they fall silent, they are suspected anew. */
  returned: readonly number[];
}

/** A situation that has been seen. Equal situations are the same phase. */
export interface Phase extends Readonly<Situation> {
  readonly id: number;
  /** It can take a message, or a word from the failure detector. */
  readonly listens: boolean;
  /** It is past one of the algorithm's bounds. */
  readonly beyond: boolean;
  /** What it can do by itself. Filled in on first use. */
  own: readonly Edge[] | undefined;
  /** Its other edges, by name. */
  others: Map<string, Edge> | undefined;
  /** The phase one tick later. Filled in on first use. */
  ticked: number;
}

const PLAIN_JOBS = 1024;

/** Equal for equal situations. The commonest get a number, which is cheaper than text. */
export function keyOf(situation: Situation): string | number {
  const { status, locals, stored, jobsDone, awaitsReady, draws, countdowns, suspects } = situation;
  const usual = status === 'up' && draws.length + suspects.length === 0;
  if (usual && !awaitsReady && locals.length + countdowns.length === 1 && jobsDone < PLAIN_JOBS) {
    return locals[0].id * PLAIN_JOBS + jobsDone;
  }
  let key = `${jobsDone}${awaitsReady ? '?' : ''}`;
  for (const { id } of locals) key += ` ${id}`;
  for (const { timer, ticks } of countdowns) key += `;${timer}:${ticks}`;
  return usual ? key : key + JSON.stringify([status, stored, draws, suspects, situation.returned]);
}

export const copyOf = (situation: Readonly<Situation>): Situation => ({
  status: situation.status,
  locals: situation.locals,
  stored: situation.stored,
  jobsDone: situation.jobsDone,
  awaitsReady: situation.awaitsReady,
  draws: situation.draws,
  countdowns: situation.countdowns,
  suspects: situation.suspects,
  returned: situation.returned,
});

/** A process that has yet to start. */
export const DOWN: Readonly<Situation> = {
  status: 'crashed',
  locals: [],
  stored: [],
  jobsDone: 0,
  awaitsReady: false,
  draws: [],
  countdowns: [],
  suspects: [],
  returned: [],
};
