/** Quorums for Maekawa's algorithm: a set for each process, of which any two share a member. */
import {
  processName,
  QuorateError,
  SCENARIO_LIMITS,
  suggest,
  type Id,
} from '../../../packages/core/index.js';
import { SHAPES } from './shapes.js';

export type QuorumKind = keyof typeof SHAPES;
export const QUORUM_KINDS = Object.keys(SHAPES) as readonly QuorumKind[];

/** A kind of quorum, or one's own sets in the order of the members. */
export type QuorumChoice = QuorumKind | readonly (readonly Id[])[];

/**
 * The quorum of each process, sorted, in the order of `members`; a number stands for the ids 1..n.
 * One's own sets are returned if any two of them meet, and refused otherwise.
 *
 * @example
 * quorums(7)[0]; // [1, 3, 4]
 * quorums(9, 'grid')[0]; // [1, 2, 3, 4, 7]
 */
export function quorums(
  members: number | readonly Id[],
  choice: QuorumChoice = 'smallest',
): Id[][] {
  const ids = idsOf(members);
  const sets = typeof choice === 'string' ? construct(ids, choice) : accept(ids, choice);
  for (const set of sets) set.sort((a, b) => a - b);
  return sets;
}

function idsOf(members: number | readonly Id[]): readonly Id[] {
  const count = typeof members === 'number' ? members : members.length;
  if (!Number.isInteger(count) || count < 1 || count > SCENARIO_LIMITS.nodes) {
    const limit = SCENARIO_LIMITS.nodes.toLocaleString('en');
    throw new QuorateError(`Quorums are made for 1 to ${limit} processes, not ${count}.`);
  }
  if (typeof members === 'number') return Array.from({ length: count }, (_, index) => index + 1);
  const odd = members.find((id, place) => !(id >= 1) || members.indexOf(id) < place);
  if (odd === undefined) return members;
  throw new QuorateError(`Ids are positive and distinct, but ${processName(odd)} is not.`);
}

function construct(ids: readonly Id[], kind: QuorumKind): Id[][] {
  if (!QUORUM_KINDS.includes(kind)) {
    throw new QuorateError(`There are no "${kind}" quorums. ${suggest(kind, QUORUM_KINDS)}`);
  }
  return SHAPES[kind](ids.length).map((places) => places.map((place) => ids[place]));
}

function accept(ids: readonly Id[], given: unknown): Id[][] {
  if (!Array.isArray(given) || !given.every(Array.isArray)) {
    const kinds = QUORUM_KINDS.join(', ');
    throw new QuorateError(`Quorums are ${kinds}, or lists of ids such as [[1,2], [2,3], [1,3]].`);
  }
  if (given.length !== ids.length) {
    const lengths = `${given.length} quorums for ${ids.length} processes`;
    throw new QuorateError(`There are ${lengths}. Give one for each.`);
  }
  const members = new Set(ids);
  const sets = given.map((set: Id[], place) => {
    const owner = `The quorum of ${processName(ids[place])}`;
    if (set.length === 0) throw new QuorateError(`${owner} is empty.`);
    const stranger = set.findIndex((id) => !members.has(id));
    if (stranger < 0) return [...new Set(set)];
    throw new QuorateError(
      `${owner} has ${JSON.stringify(set[stranger])}, which is no member's id.`,
    );
  });
  assertAllMeet(ids, sets);
  return sets;
}

function assertAllMeet(ids: readonly Id[], sets: readonly Id[][]): void {
  const bits = new Map(ids.map((id, place) => [id, 1n << BigInt(place)]));
  const masks = sets.map((set) => set.reduce((mask, id) => mask | bits.get(id)!, 0n));
  const name = (place: number): string => `${processName(ids[place])} {${sets[place].join(', ')}}`;
  masks.forEach((mask, place) => {
    const apart = masks.findIndex((other, later) => later > place && (mask & other) === 0n);
    if (apart < 0) return;
    throw new QuorateError(
      `The quorums of ${name(place)} and ${name(apart)} do not meet, so both could enter at once.`,
    );
  });
}
