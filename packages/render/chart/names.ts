/** What a chart calls its transitions, guards and actions. */
import { and, not, or, stateIn, type AnyStateNode, type AnyTransitionDefinition } from 'xstate';
import { eventName, transitionsFrom } from '../../core/algorithm/statechart.js';

/** The transitions of one state for one event, in the order in which XState tries them. */
export const alternativesOf = (transition: AnyTransitionDefinition): AnyTransitionDefinition[] =>
  transitionsFrom(transition.source).filter(({ eventType }) => eventType === transition.eventType);

/** The `data-transition` of a transition in the SVG. It is the same in every copy of a machine. */
export const transitionKey = (transition: AnyTransitionDefinition): string =>
  `${transition.source.id}/${transition.eventType}/${alternativesOf(transition).indexOf(transition)}`;

/** The fields that XState hangs on its built-in guards and actions, and on parameterized ones. */
interface Parts {
  type?: string;
  name?: string;
  params?: unknown;
  check?: unknown;
  guards?: unknown[];
  stateValue?: unknown;
  event?: { type?: string };
  sendId?: unknown;
  assignment?: object;
  to?: unknown;
}

const partsOf = (value: unknown): Parts => value as Parts;

// A minifier renames the functions, so a built-in guard is known by the code that checks it.
const isBuiltLike = (guard: Parts, sample: unknown): boolean =>
  guard.check === partsOf(sample).check;

const plain = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '…');

function withParams({ type = '', params }: Parts): string {
  if (params === undefined || typeof params === 'function') return type;
  const values = typeof params === 'object' && params !== null ? Object.values(params) : [params];
  return `${type}(${values.map(plain).join(', ')})`;
}

/** An arrow function takes the name of the key that it stands under, which says nothing. */
const inlineName = ({ name = '' }: Parts): string =>
  ['', 'guard', 'actions', 'entry', 'exit'].includes(name) ? 'inline' : name;

export function guardName(guard: unknown, nested = false): string {
  if (typeof guard === 'string') return guard;
  const parts = partsOf(guard);
  if (typeof guard !== 'function') return withParams(parts);
  const inner = (parts.guards ?? []).map((each) => guardName(each, true));
  if (isBuiltLike(parts, not(''))) return `not ${inner[0]}`;
  if (isBuiltLike(parts, stateIn(''))) return `in ${plain(parts.stateValue)}`;
  const word = isBuiltLike(parts, and([])) ? 'and' : isBuiltLike(parts, or([])) && 'or';
  if (!word) return inlineName(parts);
  return nested ? `(${inner.join(` ${word} `)})` : inner.join(` ${word} `);
}

export function actionName(action: unknown): string {
  if (typeof action === 'string') return action;
  const parts = partsOf(action);
  if (typeof action !== 'function') return withParams(parts);
  if (parts.type === undefined) return inlineName(parts);
  const name = parts.type.replace('xstate.', '');
  const keys = typeof parts.assignment === 'object' && Object.keys(parts.assignment).join(' and ');
  const to = typeof parts.to === 'string' && parts.to.replace(/^#_/, '');
  return [name, keys, to, parts.event?.type].filter(Boolean).join(' ');
}

/** Entry or exit actions, without those that XState adds to arm and cancel `after`. */
export const writtenActions = (state: AnyStateNode, when: 'entry' | 'exit'): unknown[] =>
  state[when].filter((action) => {
    const { event, sendId } = partsOf(action);
    return !String(event?.type ?? sendId).startsWith('xstate.after.');
  });

export const delayOf = (transition: AnyTransitionDefinition): string | undefined =>
  'delay' in transition ? String(transition.delay) : undefined;

export const isDone = ({ eventType, source }: AnyTransitionDefinition): boolean =>
  eventType === `xstate.done.state.${source.id}`;

export function triggerName(transition: AnyTransitionDefinition): string {
  const delay = delayOf(transition);
  if (delay !== undefined) return `after ${delay}`;
  return isDone(transition) ? 'done' : eventName(transition.eventType);
}

/** What a state invokes: `save`, or `draft: save` if the invocation has an id of its own. */
export function invocationName({ id, src }: AnyStateNode['invoke'][number]): string {
  const actor = String(src).startsWith('xstate.invoke.') ? undefined : String(src);
  if (/^\d+\./.test(id)) return actor ?? 'inline';
  return actor === undefined || actor === id ? id : `${id}: ${actor}`;
}
