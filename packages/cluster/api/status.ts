import { isMajority } from '../../../machines/voting.js';
import { quote } from '../problems.js';
import type { Runtime } from '../runtime/runtime.js';

/** A node's view of its group. It stays the same object until something in it changes. */
export interface Status {
  readonly state: 'starting' | 'electing' | 'no-quorum' | 'blocked' | 'ready' | 'left';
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

export function statusOf(runtime: Runtime): Status {
  const { instances, mesh, suspended } = runtime;
  const { members, open } = runtime.settings;
  const { sharedSnapshot } = instances;
  const leader = suspended ? undefined : runtime.leader;
  const term = leader === undefined ? undefined : runtime.term;
  const unreachable = mesh.unreachable();
  const status = (state: Status['state'], reason: string): Status => ({
    state,
    reason,
    leader,
    term,
    unreachable,
  });
  const present = members.filter((member) => !unreachable.includes(member));
  const hasQuorum =
    open || (mesh.hasLeases ? isMajority(present, members) : sharedSnapshot || !unreachable.length);
  const obstacle = runtime.obstacle();
  if (!hasQuorum && leader === undefined && mesh.settled) {
    const needed = mesh.hasLeases
      ? 'A majority of the members is needed'
      : 'Every member may be needed';
    const reason = `${needed}, and there is no word from ${unreachable.map(quote).join(', ')}.`;
    return status('no-quorum', obstacle ? `${reason} ${obstacle}` : reason);
  }
  if (obstacle) return status('blocked', obstacle);
  if (leader !== undefined && runtime.session === 0) {
    return status('electing', `The leader is ${quote(leader)}, and has yet to answer this node.`);
  }
  if (leader !== undefined) return status('ready', `The leader is ${quote(leader)}.`);
  if (!sharedSnapshot && hasQuorum && !suspended) return status('ready', 'Every member is there.');
  if (!mesh.settled || suspended) return status('starting', STARTING.reason);
  return status('electing', 'The members are electing a leader.');
}
