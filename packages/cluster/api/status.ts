import { isMajority } from '../../../machines/voting.js';
import { quote } from '../problems.js';
import type { Runtime } from '../runtime/runtime.js';

/** A node's view of its group. It stays the same object until something in it changes. */
export interface Status {
  readonly state: 'starting' | 'electing' | 'no-quorum' | 'ready' | 'left';
  /** The same in a sentence, which says why callers are waiting if they are. */
  readonly reason: string;
  readonly leader: string | undefined;
  /** The leader's term, if the algorithm has terms. */
  readonly term: number | undefined;
  /** The members that this node does not hear. */
  readonly unreachable: readonly string[];
}

export const leftStatus = (reason: string): Status => ({
  state: 'left',
  reason,
  leader: undefined,
  term: undefined,
  unreachable: [],
});

export const STARTING: Status = {
  ...leftStatus('This node has only just started.'),
  state: 'starting',
};

export function statusOf({ instances, mesh, settings: { members, hosting } }: Runtime): Status {
  const { context, sharedSnapshot } = instances;
  const leader = typeof context.leader === 'number' ? members[context.leader - 1] : undefined;
  const term = hosting && leader !== undefined ? Number(context.term) : undefined;
  const unreachable = mesh.unreachable();
  const status = (state: Status['state'], reason: string): Status => ({
    state,
    reason,
    leader,
    term,
    unreachable,
  });
  if (leader !== undefined) return status('ready', `The leader is ${quote(leader)}.`);
  if (!sharedSnapshot && unreachable.length === 0) return status('ready', 'Every member is there.');
  if (!mesh.settled) return status('starting', STARTING.reason);
  const present = members.filter((member) => !unreachable.includes(member));
  if (hosting ? isMajority(present, members) : sharedSnapshot) {
    return status('electing', 'The members are electing a leader.');
  }
  const needed = hosting ? 'A majority of the members is needed' : 'Every member may be needed';
  return status(
    'no-quorum',
    `${needed}, and there is no word from ${unreachable.map(quote).join(', ')}.`,
  );
}
