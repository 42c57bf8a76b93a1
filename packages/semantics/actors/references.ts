/** Finds and replaces the actor references inside a context, an input or an event. */
import { replaceIn } from '../../core/index.js';
import { isActor, type Actor } from '../../core/xstate/index.js';
import type { ChildSnapshot } from './child.js';

export { replaceIn };

export const replaceActors = <Value>(value: Value, replace: (actor: Actor) => unknown): Value =>
  replaceIn(value, (object) => (isActor(object) ? (replace(object) ?? object) : undefined));

/** The parts of a snapshot that hold the machine's own values. */
const DATA_KEYS = ['context', 'input', 'output'] as const;

export const dataOf = ({ context, input, output }: ChildSnapshot): unknown[] => [
  context,
  input,
  output,
];

/** A copy of a snapshot, with the images of its values and of its children where they have one. */
export function withImages<Snapshot extends ChildSnapshot>(
  snapshot: Snapshot,
  images: ReadonlyMap<unknown, unknown>,
): Snapshot {
  const copy: ChildSnapshot = Object.assign({}, snapshot);
  for (const key of DATA_KEYS) if (images.has(copy[key])) copy[key] = images.get(copy[key]);
  if (snapshot.children) {
    const children: Record<string, unknown> = (copy.children = {});
    for (const id in snapshot.children)
      children[id] = images.get(snapshot.children[id]) ?? snapshot.children[id];
  }
  return copy as Snapshot;
}
