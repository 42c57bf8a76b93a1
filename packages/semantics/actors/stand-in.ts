/** Replaces promises, callbacks and observables, so that no real effect runs in a simulation. */
import type { AnyActorLogic } from 'xstate';
import {
  CHILD_EVENT,
  canonicalJson,
  comparableError,
  messageOf,
  QuorateError,
  type Message,
  type Outcomes,
} from '../../core/index.js';
import { kindOf, STOP_EVENT } from '../../core/xstate/index.js';

/** Logic that does something when it starts, other than starting a machine's children. */
export const hasEffects = (logic: AnyActorLogic): boolean => !('root' in logic) && !!logic.start;

/** An actor that does nothing until the host gives it one of its outcomes. */
export const STAND_IN: AnyActorLogic = {
  getInitialSnapshot: (_, input) => ({
    status: 'active',
    output: undefined,
    error: undefined,
    input,
  }),
  transition(snapshot, { type, output, error, value }) {
    if (type === CHILD_EVENT.next) return { ...snapshot, context: value };
    if (type === CHILD_EVENT.done) return { ...snapshot, status: 'done', output, input: undefined };
    if (type === CHILD_EVENT.error)
      return { ...snapshot, status: 'error', error, input: undefined };
    return type === STOP_EVENT ? { ...snapshot, status: 'stopped', input: undefined } : snapshot;
  },
  getPersistedSnapshot: (snapshot) => snapshot,
};

/** The events by which an actor may answer. They lack its address, which it has yet to get. */
export function outcomesOf(
  name: string,
  logic: AnyActorLogic,
  declared: Outcomes | undefined,
  input: unknown,
): Message[] {
  // A callback never finishes by itself.
  const outcomes =
    declared ??
    (kindOf(logic) === 'callback'
      ? {}
      : { done: [undefined], error: [new Error(`${name} failed`)] });
  const listOf = (kind: keyof Outcomes): readonly unknown[] => {
    const choices = outcomes[kind] ?? [];
    const list = typeof choices === 'function' ? choices(input) : choices;
    if (Array.isArray(list)) return list;
    throw new QuorateError(`"${kind}" must give a list, even of one choice`);
  };
  const sent = (value: unknown): object => {
    if (kindOf(logic) === 'observable') return { type: CHILD_EVENT.next, value };
    if (typeof Object(value).type === 'string') return { type: CHILD_EVENT.send, event: value };
    throw new QuorateError('each of its "events" needs a type');
  };
  const events = [
    ...listOf('done').map((output) => ({ type: CHILD_EVENT.done, output })),
    ...listOf('error').map((error) => ({ type: CHILD_EVENT.error, error: comparableError(error) })),
    ...listOf('events').map(sent),
  ] as Message[];
  try {
    canonicalJson(events);
  } catch (error) {
    throw new QuorateError(`one of them holds ${messageOf(error)}, which is not JSON`);
  }
  return events;
}
