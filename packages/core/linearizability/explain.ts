import type { Id } from '../contract.js';
import type { Completed, Conflict, HistoryEvent } from './object-history.js';

const OPEN_NAMED_MAX = 6;

/** `client 2's put(key "a", value 1)` */
function callText({ type, node, ...fields }: HistoryEvent, nameOf: (id: Id) => string): string {
  const given = Object.entries(fields).filter(
    ([key, value]) => key !== 'call' && value !== undefined,
  );
  const shown = given.map(
    ([key, value]) => (given.length > 1 ? `${key} ` : '') + JSON.stringify(value),
  );
  return `${nameOf(node)}'s ${type}(${shown.join(', ')})`;
}

/** Names the operations that cannot be put in order. */
export function explainConflict(conflict: Conflict, nameOf: (id: Id) => string): string {
  const { allowed, decisive, open } = conflict;
  const returned = ({ event, result }: Completed, verb: string): string =>
    `${callText(event, nameOf)} ${verb}${result === 'null' && event !== conflict.event ? '' : ` ${result}`}`;
  const running = open.slice(0, OPEN_NAMED_MAX).map((event) => callText(event, nameOf));
  if (open.length > OPEN_NAMED_MAX) running.push(`${open.length - OPEN_NAMED_MAX} more`);
  const facts = [
    returned(conflict, 'returned'),
    decisive && ` after ${returned(decisive, 'had returned')}`,
    open.length > 0 && `, with ${running.join(' and ')} still open`,
  ];
  return (
    `No order of the operations explains this: ${facts.filter(Boolean).join('')}. ` +
    `It could only return ${allowed.join(' or ')}.`
  );
}

export const explainStrayReturn = ({ node }: HistoryEvent, nameOf: (id: Id) => string): string =>
  `There is a return at ${nameOf(node)} that answers no open call. If a process has several ` +
  'calls open at once, give each call and its return the same "call" field.';
