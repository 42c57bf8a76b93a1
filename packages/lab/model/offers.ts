/** What the user can do to a process or a message at one moment. */
import { familyOf, handles, rolesOf, type Id, type Message, type Move } from '../../core/index.js';
import { FAULTS_BY_STATUS } from '../../semantics/index.js';
import type { Branch } from './branch.js';
import type { Flight, ProcessState } from './timeline.js';

export interface Offer {
  label: string;
  move: Move;
  /** Why it cannot be done now. */
  obstacle?: string;
}

const capitalized = (word: string): string => word.replace(/^./u, (first) => first.toUpperCase());

/** What the application can ask: `acquire` and `release`, `elect`, or a family's own events. */
export function requestsOf(
  { algorithm, trace }: Branch,
  process: ProcessState,
  section: number,
): Offer[] {
  if (!algorithm) return [];
  const { request, finish, turn } = familyOf(algorithm);
  const { nodes: members, sections } = trace.scenario;
  const { id, status, instances } = process;
  const requestsAt = (id: Id): Message[] =>
    typeof request === 'function' ? [0, 1, 2].map((nth) => request({ id, members }, nth)) : [];
  // What the first process is asked without a payload, any other can be asked too.
  const asked = [
    ...requestsAt(id),
    ...requestsAt(members[0]).filter((event) => Object.keys(event).length === 1),
  ];
  const plain = [request, finish, 'cancel', 'resign'].flatMap((type): Message[] =>
    typeof type === 'string' && rolesOf(algorithm).some(({ machine }) => handles(machine, type))
      ? [{ type }]
      : [],
  );
  const tags = instances.map((instance) => new Set(instance.tags));
  const events = new Map([...asked.toReversed(), ...plain].map((event) => [event.type, event]));
  return [...events.values()].map((event) => {
    const possible = status === 'up' && (turn?.(event, tags[section], tags) ?? 'go') === 'go';
    return {
      label: capitalized(event.type),
      move: {
        kind: 'application',
        node: id,
        event,
        ...(sections.length > 0 && { section: sections[section] }),
      },
      obstacle: possible ? undefined : 'Not in this state',
    };
  });
}

export const faultsOf = ({ id: node, status }: ProcessState): Offer[] =>
  FAULTS_BY_STATUS[status].map((kind) => ({ label: capitalized(kind), move: { kind, node } }));

/** `next` is what the system allows, once that is known. */
export function fatesOf(
  { id, from, to, message, section }: Flight,
  next?: readonly Move[],
): Offer[] {
  const about = { id, from, message, ...(section !== undefined && { section }) };
  const blocked = next && !next.some((move) => move.kind === 'deliver' && move.id === id);
  const obstacle = blocked
    ? 'It is not first on its channel, or its receiver is not ready'
    : undefined;
  return [
    { label: 'Deliver', move: { kind: 'deliver', node: to, ...about }, obstacle },
    { label: 'Drop', move: { kind: 'loss', to, ...about } },
    { label: 'Duplicate', move: { kind: 'duplicate', to, ...about } },
  ];
}
