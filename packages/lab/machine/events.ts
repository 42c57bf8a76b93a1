/** The events that the user can send to a plain machine. */
import {
  CHILD_EVENT,
  matchesEvent,
  QuorateError,
  Setup,
  type Message,
  type Move,
} from '../../core/index.js';
import { storedEvent } from '../../core/values/index.js';
import { programsOf } from '../../semantics/index.js';
import type { Branch } from '../model/branch.js';
import { activeStates, type SectionSnapshot } from '../model/process-snapshot.js';

const byText = (events: readonly Message[]): Map<string, Message> =>
  new Map(events.map((event) => [JSON.stringify(event), event]));

export const eventsAmong = (moves: readonly Move[]): Message[] =>
  moves.flatMap((move) => (move.kind === 'application' ? [move.event] : []));

/** Those that are declared or sampled, in that order, and then those that the user has made. */
export function eventsOf({ algorithm, trace, choices }: Branch): Message[] {
  const [{ outside }] = programsOf(new Setup(algorithm!, trace.scenario));
  const given = outside!.events.map((event) => storedEvent(event, outside!.events));
  const made = eventsAmong(choices.map(({ move }) => move));
  const all = [...byText([...given, ...made]).values()].filter(
    ({ type }) => type !== CHILD_EVENT.receive,
  );
  const types = all.map(({ type }) => type);
  return all.sort((a, b) => types.indexOf(a.type) - types.indexOf(b.type));
}

/** Whether an active state has a transition for the event. Its guard may still refuse it. */
export function isHandled(
  branch: Branch,
  { state, isOver }: SectionSnapshot,
  { type }: Message,
): boolean {
  if (isOver) return false;
  return activeStates(branch.algorithm!.machine!.root, state).some(({ transitions }) =>
    [...transitions.keys()].some((key) => matchesEvent(key, type)),
  );
}

export const payloadText = (event: Message): string =>
  JSON.stringify({ ...event, type: undefined }, null, 1).replace(/\n\s*/g, ' ');

export function withPayload({ type }: Message, text: string): Message {
  const refuse = (): never => {
    throw new QuorateError('Write the payload as a JSON object, such as { "text": "a" }.');
  };
  let payload: unknown;
  try {
    payload = JSON.parse(text.trim() || '{}');
  } catch {
    refuse();
  }
  if (typeof payload !== 'object' || payload === null || Array.isArray(payload)) refuse();
  return Object.assign({ type }, payload, { type });
}
