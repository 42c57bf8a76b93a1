/** Which fault can strike a process, and whom a partition separates. */
import type { Fault } from '../../core/index.js';
import type { Status } from '../process/state.js';

export type ProcessFaultKind = Extract<Fault, { node: unknown }>['kind'];

/** The faults that can strike a process, by its status. */
export const FAULTS_BY_STATUS: Readonly<Record<Status, readonly ProcessFaultKind[]>> = {
  up: ['crash', 'restart', 'pause'],
  paused: ['crash', 'restart', 'resume'],
  crashed: ['recover'],
};

/** Cuts `side` off from the rest. If it is `oneWay`, they still hear the rest. */
export interface Partition<Member = number> {
  readonly side: ReadonlySet<Member>;
  readonly oneWay?: boolean;
}

/** Whether messages in this direction are lost. */
export function isCut<Member>(
  partitions: readonly Partition<Member>[],
  from: Member,
  to: Member,
): boolean {
  for (const { side, oneWay } of partitions) {
    if (side.has(from) ? !side.has(to) : !oneWay && side.has(to)) return true;
  }
  return false;
}

/** Whether `listener` would miss the heartbeats of `speaker`, which the failure detector reports. */
export const isUnreachable = (
  partitions: readonly Partition[],
  speaker: number,
  speakerStatus: Status,
  listener: number,
): boolean =>
  speaker !== listener && (speakerStatus !== 'up' || isCut(partitions, speaker, listener));
