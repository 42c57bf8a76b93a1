/** What a chart calls its transitions, guards and actions. */
import type { AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { eventName, transitionsFrom } from '../../core/algorithm/statechart.js';
import {
  builtInGuardOf,
  builtInName,
  fieldsOf,
  isAfter,
  isBuiltIn,
  isGeneratedId,
  stateDoneEvent,
  type RuleFields,
} from '../../core/xstate/index.js';

/** The transitions of one state for one event, in the order in which XState tries them. */
export const alternativesOf = (transition: AnyTransitionDefinition): AnyTransitionDefinition[] =>
  transitionsFrom(transition.source).filter(({ eventType }) => eventType === transition.eventType);

/** The `data-transition` of a transition in the SVG. It is the same in every copy of a machine. */
export const transitionKey = (transition: AnyTransitionDefinition): string =>
  `${transition.source.id}/${transition.eventType}/${alternativesOf(transition).indexOf(transition)}`;

const plain = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '…');

function withParams({ type = '', params }: RuleFields): string {
  if (params === undefined || typeof params === 'function') return type;
  const values = typeof params === 'object' && params !== null ? Object.values(params) : [params];
  return `${type}(${values.map(plain).join(', ')})`;
}

/** An arrow function takes the name of the key that it stands under, which says nothing. */
const inlineName = ({ name = '' }: RuleFields): string =>
  ['', 'guard', 'actions', 'entry', 'exit'].includes(name) ? 'inline' : name;

export function guardName(guard: unknown, nested = false): string {
  if (typeof guard === 'string') return guard;
  const parts = fieldsOf(guard);
  if (typeof guard !== 'function') return withParams(parts);
  const inner = (parts.guards ?? []).map((each) => guardName(each, true));
  const word = builtInGuardOf(guard);
  if (word === 'not') return `not ${inner[0]}`;
  if (word === 'stateIn') return `in ${plain(parts.stateValue)}`;
  if (!word) return inlineName(parts);
  return nested ? `(${inner.join(` ${word} `)})` : inner.join(` ${word} `);
}

export function actionName(action: unknown): string {
  if (typeof action === 'string') return action;
  const parts = fieldsOf(action);
  if (typeof action !== 'function') return withParams(parts);
  if (parts.type === undefined) return inlineName(parts);
  const name = builtInName(parts.type);
  const keys = typeof parts.assignment === 'object' && Object.keys(parts.assignment).join(' and ');
  const to = typeof parts.to === 'string' && parts.to.replace(/^#_/, '');
  return [name, keys, to, parts.event?.type].filter(Boolean).join(' ');
}

/** Entry or exit actions, without those that XState adds to arm and cancel `after`. */
export const writtenActions = (state: AnyStateNode, when: 'entry' | 'exit'): unknown[] =>
  state[when].filter((action) => {
    const { event, sendId } = fieldsOf(action);
    return !isAfter(String(event?.type ?? sendId));
  });

export const delayOf = (transition: AnyTransitionDefinition): string | undefined =>
  'delay' in transition ? String(transition.delay) : undefined;

export const isDone = ({ eventType, source }: AnyTransitionDefinition): boolean =>
  eventType === stateDoneEvent(source.id);

export function triggerName(transition: AnyTransitionDefinition): string {
  const delay = delayOf(transition);
  if (delay !== undefined) return `after ${delay}`;
  return isDone(transition) ? 'done' : eventName(transition.eventType);
}

/** What a state invokes: `save`, or `draft: save` if the invocation has an id of its own. */
export function invocationName({ id, src }: AnyStateNode['invoke'][number]): string {
  const actor = isBuiltIn(String(src)) ? undefined : String(src);
  if (isGeneratedId(id)) return actor ?? 'inline';
  return actor === undefined || actor === id ? id : `${id}: ${actor}`;
}
