/** What the network shows of a process. It follows conventions, and knows no algorithm. */
import { processName, stateName } from '../../core/index.js';
import type { Id, Json, Message, ProcessView, Trace } from '../../core/index.js';
import type { Instance, ProcessState } from '../model/timeline.js';

/** Each has a colour and a shape of its own. */
export type Tone = 'crashed' | 'paused' | 'held' | 'coordinator' | 'waiting' | 'plain';

export interface Appearance {
  tone: Tone;
  /** The state in words, and then what else matters most. */
  lines: string[];
  notes: string[];
  hasToken: boolean;
  hasTimer: boolean;
  queue: Id[];
  quorum: Id[];
  /** Its neighbour on the way to the root of a tree. */
  parent?: Id;
}

const INPUTS = ['id', 'members', 'maxDelay', 'startedAt'];

export const isToken = ({ type }: Message): boolean => /^(TOKEN|PING|PRIVILEGE)$/.test(type);

export function toneOf({ status, instances }: ProcessState): Tone {
  if (status !== 'up') return status;
  const has = (tag: string): boolean => instances.some(({ tags }) => tags.includes(tag));
  if (has('held')) return 'held';
  if (has('wanting')) return 'waiting';
  if (has('coordinator')) return 'coordinator';
  return has('electing') ? 'waiting' : 'plain';
}

/** Ids from a list of ids, or of objects that have one. */
const idsIn = (list: Json | undefined): Id[] =>
  Array.isArray(list)
    ? list.map((item) => item?.id ?? item).filter((id) => typeof id === 'number')
    : [];

/** The innermost active state of each region. */
export const leavesOf = ({ state }: Instance): string[] =>
  stateName(state)
    .split(', ')
    .map((path) => path.split('.').at(-1)!);

/** A protocol that is neither mutex nor election is mostly about its first number: a clock, say. */
function firstNumber({ context = {} }: Instance): string[] {
  const isNumeric = (value: unknown): boolean => [value].flat().every(Number.isFinite);
  const [key, value] =
    Object.entries(context).find(
      ([key, value]) => !INPUTS.includes(key) && isNumeric(value) && String(value) !== '',
    ) ?? [];
  return key === undefined ? [] : [Array.isArray(value) ? `(${value})` : `${key} ${value}`];
}

export function appearanceOf(process: ProcessState, trace: Trace, section: number): Appearance {
  const { id, status, leader, instances } = process;
  const tone = toneOf(process);
  const instance = instances[section];
  if (status === 'crashed' || !instance) {
    const nothing = { hasToken: false, hasTimer: false, queue: [], quorum: [] };
    return { tone, lines: ['crashed'], notes: [], ...nothing };
  }
  const { sections } = trace.scenario;
  const states =
    sections.length > 1
      ? instances.map((each, index) => `${sections[index]}: ${leavesOf(each)[0]}`)
      : leavesOf(instance);
  const { context = {}, tags, timers } = instance;
  const parent = context.parent ?? (context.queue && context.holder);
  const follows =
    typeof leader === 'number' && leader !== id ? [`leader ${processName(leader)}`] : [];
  return {
    tone,
    lines: status === 'paused' ? [`paused, ${states[0]}`] : states.slice(0, 2),
    notes: ['mutex', 'election'].includes(trace.family) ? follows : firstNumber(instance),
    hasToken: tags.includes('token'),
    hasTimer: timers.length > 0,
    queue: idsIn(context.queue ?? context.deferred),
    quorum: idsIn(context.quorum),
    parent: typeof parent === 'number' && parent !== id ? parent : undefined,
  };
}

/** A process as a property sees it, if it is alive and its context is known. */
export function viewOf(
  { id, status, instances }: ProcessState,
  section: number,
): ProcessView | undefined {
  const { state, tags, context } = instances[section] ?? {};
  if (status === 'crashed' || !context) return undefined;
  return { id, state, tags: new Set(tags), context, paused: status === 'paused' };
}
