/** The text by which the checker tells values apart. */

import { hasJsonForm } from '../../core/index.js';

const DEPTH_MAX = 200;
const PATH_DEPTH_MAX = 8;

/** A value that cannot be compared. The message is its path and its kind: `.votes is a Set`. */
export class NotComparable extends Error {}

/** The last value that was scanned has a part that plain JSON would lose. */
let lossy = false;

/**
 * JSON that also tells `{ a: undefined }` from `{}` and `-0` from `0`, since a guard can. It keeps
 * the order of keys for the same reason. Throws `NotComparable` for anything else that JSON loses.
 */
export function exactJson(value: unknown): string {
  lossy = false;
  const problem = scan(value, 0);
  if (problem) throw new NotComparable(problem);
  return lossy ? losslessJson(value) : (JSON.stringify(value) ?? '');
}

/** Whether a value still has the text that `exactJson` gave it. */
export const hasText = (value: unknown, text: string): boolean =>
  (text[0] === MARK ? losslessJson(value) : JSON.stringify(value)) === text;

const MARK = '~';

/** Every string gets a prefix, so that none can pass for one of the two special values. */
const losslessJson = (value: unknown): string =>
  MARK +
  JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'string'
      ? `'${part}`
      : part === undefined
        ? 'undefined'
        : Object.is(part, -0)
          ? '-0'
          : part,
  );

function scan(value: unknown, depth: number): string | undefined {
  if (typeof value === 'number') {
    if (value === 0 && 1 / value < 0) lossy = true;
    return Number.isFinite(value) ? undefined : ` is ${value}`;
  }
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return undefined;
  if (value === undefined) return ' is undefined';
  if (typeof value !== 'object') return ` is a ${typeof value}`;
  if (depth > DEPTH_MAX) return `… is circular, or nested more than ${DEPTH_MAX} deep`;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const problem = scan(value[index], depth + 1);
      if (problem) return depth > PATH_DEPTH_MAX ? problem : `[${index}]${problem}`;
    }
    return undefined;
  }
  // Under Jest, plain objects come from two realms, so their prototypes are counted, not compared.
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype && Object.getPrototypeOf(prototype))
    return hasJsonForm(value) ? undefined : ` is a ${value.constructor.name}`;
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    if (field === undefined) lossy = true;
    const problem = field === undefined ? undefined : scan(field, depth + 1);
    if (problem) return depth > PATH_DEPTH_MAX ? problem : `.${key}${problem}`;
  }
  return undefined;
}
