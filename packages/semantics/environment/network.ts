/** What the network and the failure detector do. The simulator and the checker only represent it. */
import type { Id } from '../../core/index.js';
import type { ProcessState, Status } from '../process/state.js';

/** Cuts `side` off from the rest. If it is `oneWay`, they still hear the rest. */
export interface Partition<Member = number> {
  readonly side: ReadonlySet<Member>;
  readonly oneWay?: boolean;
}

/** Whether a partition blocks this direction. */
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

/** A message is lost as soon as this is true of it: when it is sent, or while it is in flight. */
export const isLost = (
  partitions: readonly Partition[],
  from: number,
  to: number,
  receiverIsCrashed: boolean,
): boolean => receiverIsCrashed || isCut(partitions, from, to);

/** Whether `listener` would miss the heartbeats of `speaker`, which the failure detector reports. */
export const isUnreachable = (
  partitions: readonly Partition[],
  speaker: number,
  speakerStatus: Status,
  listener: number,
): boolean =>
  speaker !== listener && (speakerStatus !== 'up' || isCut(partitions, speaker, listener));

export type Detection = 'suspect' | 'trust';

/** What the failure detector has yet to tell a process about another one. */
export function detectionOf(
  { suspects, returned }: ProcessState,
  id: Id,
  unreachable: boolean,
): Detection | undefined {
  const suspected = suspects.includes(id);
  if (!unreachable) return suspected ? 'trust' : undefined;
  return !suspected || returned.includes(id) ? 'suspect' : undefined;
}

/** A suspicion never overtakes a message of the process that it concerns. */
export const mayReport = (detection: Detection, subjectHasMessageInFlight: boolean): boolean =>
  detection === 'trust' || !subjectHasMessageInFlight;
