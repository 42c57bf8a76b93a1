import { current, isDraft, type Draft } from 'immer';
import type { Id } from '../contract.js';

// Sets of ids are sorted arrays, so that equal sets are equal states.

/** A draft's present value. Reading a long list through the draft's proxy is many times slower. */
export const undraft = <T>(value: T): T =>
  isDraft(value) ? (current(value as Draft<T>) as T) : value;

/** The set with `id` in it. A set of strings works too. */
export function including<Item>(set: readonly Item[], id: NoInfer<Item>): Item[] {
  const ids = undraft(set);
  const before = ids.findLastIndex((other) => other <= id);
  return ids[before] === id ? ids.slice() : ids.toSpliced(before + 1, 0, id);
}

/** The set or list without `id`. */
export const without = (ids: readonly Id[], id: Id): Id[] =>
  undraft(ids).filter((other) => other !== id);

/** Every member but this process, in ring order. */
export const peers = (process: { id: Id; members: readonly Id[] }): Id[] =>
  without(process.members, process.id);

/** The next member in the ring that is not `skipped`, or the process itself if there is none. */
export function successorOf(
  process: { id: Id; members: readonly Id[] },
  skipped: readonly Id[] = [],
): Id {
  const [members, absent] = [undraft(process.members), new Set(undraft(skipped))];
  const position = members.indexOf(process.id);
  for (let hops = 1; hops < members.length; hops++) {
    const next = members[(position + hops) % members.length];
    if (!absent.has(next)) return next;
  }
  return process.id;
}

/** The previous member in the ring that is not `skipped`, or the process itself. */
export const predecessorOf = (
  { id, members }: { id: Id; members: readonly Id[] },
  skipped: readonly Id[] = [],
): Id => successorOf({ id, members: members.toReversed() }, skipped);
