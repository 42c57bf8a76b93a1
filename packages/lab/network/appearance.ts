/** What the network shows of a process. It follows conventions, and knows no algorithm. */
import { nodeOf, processName, stateName } from '../../core/index.js';
import type { Id, Json, JsonObject, Message, ProcessView } from '../../core/index.js';
import type { Branch } from '../model/branch.js';
import type { Instance, Moment, ProcessState } from '../model/timeline.js';

/** Each has a colour and a shape of its own. */
type Tone = 'crashed' | 'paused' | 'held' | 'coordinator' | 'waiting' | 'plain';

export interface Appearance {
  tone: Tone;
  /** The state in words, and then what else matters most. */
  lines: string[];
  notes: string[];
  hasToken: boolean;
  hasTimer: boolean;
  queue: Id[];
  quorum: Id[];
}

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

/** The innermost active state of each region. The region of the critical section comes first. */
export function leavesOf({ state }: Instance): string[] {
  const rank = (path: string): number => Number(!/(^|\.)(idle|wanting|held)($|\.)/.test(path));
  const paths = stateName(state)
    .split(', ')
    .sort((a, b) => rank(a) - rank(b));
  return paths.map((path) => path.split('.').at(-1)!);
}

/** Outside mutex and election, the first number in the context that changes: a clock, say. */
export function headlineOf({ trace, reactions, timeline }: Branch): string | undefined {
  if (trace.family === 'mutex' || trace.family === 'election') return undefined;
  const [{ id, instances }] = timeline.at(0).processes;
  const first = instances[0]?.context ?? {};
  const later = reactions.filter((_, index) => nodeOf(trace.steps[index]) === id);
  return Object.keys(first).find(
    (key) =>
      String(first[key]) !== '' &&
      [first[key]].flat().every(Number.isFinite) &&
      later.some(
        (reaction) => reaction && String(reaction.snapshot.context[key]) !== String(first[key]),
      ),
  );
}

function notesOf({ id, leader }: ProcessState, context: JsonObject, headline?: string): string[] {
  if (headline === undefined) {
    return typeof leader === 'number' && leader !== id ? [`leader ${processName(leader)}`] : [];
  }
  const value = context[headline];
  return [Array.isArray(value) ? `(${value})` : `${headline} ${value}`];
}

export function appearanceOf(
  process: ProcessState,
  branch: Branch,
  section: number,
  headline?: string,
): Appearance {
  const { status, instances } = process;
  const tone = toneOf(process);
  const instance = instances[section];
  if (status === 'crashed' || !instance) {
    const nothing = { hasToken: false, hasTimer: false, queue: [], quorum: [] };
    return { tone, lines: ['crashed'], notes: [], ...nothing };
  }
  const { sections } = branch.trace.scenario;
  const states =
    sections.length > 1
      ? instances.map((each, index) => `${sections[index]}: ${leavesOf(each)[0]}`)
      : leavesOf(instance);
  const { context = {}, tags, timers } = instance;
  const [votedFor] = context.quorum ? idsIn([context.holder ?? null]) : [];
  if (votedFor !== undefined && states.length === 2) states[1] += ` → ${processName(votedFor)}`;
  return {
    tone,
    lines: status === 'paused' ? [`paused, ${states[0]}`] : states.slice(0, 2),
    notes: notesOf(process, context, headline),
    hasToken: tags.includes('token') || (context.holder === process.id && isTree(branch)),
    hasTimer: timers.length > 0,
    queue: idsIn(context.queue ?? context.deferred),
    quorum: idsIn(context.quorum),
  };
}

/** Each process's neighbour on the way to the root of a tree, of those that have one. */
export function parentsOf({ processes }: Moment, section: number): Map<Id, Id> {
  const pairs = processes.flatMap(({ id, status, instances }): [Id, Id][] => {
    const { parent, holder } = instances[section]?.context ?? {};
    const neighbour = parent ?? holder;
    return status !== 'crashed' && typeof neighbour === 'number' ? [[id, neighbour]] : [];
  });
  return new Map(pairs);
}

/** Where everyone starts with such a neighbour, the algorithm works on a tree. */
export const isTree = ({ timeline, trace }: Branch): boolean =>
  parentsOf(timeline.at(0), 0).size === trace.scenario.nodes.length;

/** A process as a property sees it, if it is alive and its context is known. */
export function viewOf(
  { id, status, instances }: ProcessState,
  section: number,
): ProcessView | undefined {
  const { state, tags, context } = instances[section] ?? {};
  if (status === 'crashed' || !context) return undefined;
  return { id, state, tags: new Set(tags), context, paused: status === 'paused' };
}
