/** What a node must learn from its peers before its chart may start. */
import { initialTransition } from 'xstate';
import { canonicalJson, familyOf } from '../../core/index.js';
import type { Settings } from '../settings.js';
import type { Mesh } from '../wire/mesh.js';

/** On top of a round trip, for another group's event loop to get round to answering. */
const ANSWER_GRACE_MS = 50;

/** How long to listen for other groups and duplicate ids, once the first echo has come. */
export const listeningTimeMs = (echoDelayMs: number): number => 2 * echoDelayMs + ANSWER_GRACE_MS;

/** A mutex that starts differently after a restart is deciding whether to create the token. */
export function needsEveryAnswer({ algorithm, machine, input, leased }: Settings): boolean {
  if (leased || input.restarted || familyOf(algorithm).name !== 'mutex') return false;
  const [first, again] = [false, true].map((restarted) => {
    const [{ value, context }] = initialTransition(machine, { ...input, restarted });
    return canonicalJson([value, context]);
  });
  return first !== again;
}

const clockOffsetsOf = ({ peers }: Mesh): number[] =>
  [...peers.values()].flatMap(({ quality }) => quality.clockOffsetMs ?? []);

/** Whether enough peers have said what time it is, and whether this node has run before. */
export function hasEnoughAnswers(mesh: Mesh, needsAll: boolean): boolean {
  const answers = clockOffsetsOf(mesh).length;
  if (answers === mesh.peers.size) return true;
  if (needsAll) return mesh.restarted;
  // A chart with leases can do nothing alone, so it never has to trust its own clock alone.
  return mesh.ticks > 0 && (answers > 0 || !mesh.hasLeases);
}

/**
 * The median of the members' wall clocks, or the lower of the two middle ones. Terms and tokens
 * start from it. If one fast clock could raise them, they would fall once that member was absent.
 */
export function groupTime(mesh: Mesh): number {
  const offsets = [0, ...clockOffsetsOf(mesh)].sort((a, b) => a - b);
  return Date.now() + offsets[(offsets.length - 1) >> 1];
}
