/** What clients and the coordinator say to each other about one lock. */

/** Tells one request of a process from all its others. */
export type RequestId = { session: number; ticket: number };

/** What a request does if the lock is taken: wait in the queue, give up, or take it away. */
export type Policy = 'wait' | 'try' | 'steal';

export type LockMessage =
  | ({ type: 'REQUEST'; shared: boolean; policy: Policy } & RequestId)
  | ({ type: 'GRANT'; token: number } & RequestId)
  | ({ type: 'DENIED' } & RequestId)
  | ({ type: 'RELEASE' } & RequestId)
  /** Reports a grant of an earlier session. The answer is a GRANT with the same token. */
  | ({ type: 'HOLDING'; term: number; shared: boolean; token: number; lost: boolean } & RequestId)
  | { type: 'STOLEN'; token: number };

const id = { session: 0, ticket: 0 };

export const lockMessages: LockMessage[] = [
  { type: 'REQUEST', ...id, shared: false, policy: 'wait' },
  { type: 'GRANT', ...id, token: 0 },
  { type: 'DENIED', ...id },
  { type: 'RELEASE', ...id },
  { type: 'HOLDING', ...id, term: 0, shared: false, token: 0, lost: false },
  { type: 'STOLEN', token: 0 },
];
