/** A queue of requests in Lamport's total order, the earliest first. */
import { plain, precedes, type Id, type Stamped } from '../../packages/core/index.js';

/** The place of a stamped message in that order. */
export const requestOf = ({ stamp, from }: { stamp: number; from: Id }): Stamped => ({
  stamp,
  id: from,
});

export function enqueued(queue: readonly Stamped[], request: Stamped): Stamped[] {
  const requests = plain(queue);
  const before = requests.findLastIndex((other) => !precedes(request, other));
  return requests.toSpliced(before + 1, 0, plain(request));
}

export const dequeued = (queue: readonly Stamped[], id: Id): Stamped[] =>
  plain(queue).filter((request) => request.id !== id);
