/** Finds and replaces the actor references inside a context, an input or an event. */
import { isActor, type Actor } from '../../core/xstate/index.js';

export { isActor };

function isContainer(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Offers each object in `value` to `replace`, and copies only the parts that change. */
export function replaceIn<Value>(
  value: Value,
  replace: (object: object) => unknown,
  ancestors: object[] = [],
): Value {
  if (typeof value !== 'object' || value === null) return value;
  const replacement = replace(value);
  if (replacement !== undefined) return replacement as Value;
  if (!isContainer(value) || ancestors.includes(value)) return value;
  let copy = value;
  ancestors.push(value);
  for (const key of Object.keys(value) as (keyof typeof value)[]) {
    const field = replaceIn(value[key], replace, ancestors);
    if (Object.is(field, value[key])) continue;
    if (copy === value)
      copy = (Array.isArray(value) ? value.slice() : { ...value }) as typeof value;
    copy[key] = field;
  }
  ancestors.pop();
  return copy;
}

export const replaceActors = <Value>(value: Value, replace: (actor: Actor) => unknown): Value =>
  replaceIn(value, (object) => (isActor(object) ? (replace(object) ?? object) : undefined));

/** The parts of a snapshot that may hold references. */
export const DATA_KEYS = ['context', 'children', 'input', 'output'] as const;

export function replaceInSnapshot<Snapshot extends object>(
  snapshot: Snapshot,
  replace: (actor: Actor) => unknown,
): Snapshot {
  const copy = { ...snapshot } as Record<string, unknown>;
  for (const key of DATA_KEYS) if (key in copy) copy[key] = replaceActors(copy[key], replace);
  return copy as Snapshot;
}
