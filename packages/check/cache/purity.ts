/** Finds what makes a machine unfit for checking: values that JSON loses, clocks and chance. */

const DEPTH_MAX = 200;

/** The first part of a value that `JSON.stringify` would lose or change, as `.path is what`. */
export function notJson(value: unknown, depth = 0): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : ` is ${value}`;
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return undefined;
  if (value === undefined) return ' is undefined';
  if (typeof value !== 'object') return ` is a ${typeof value}`;
  if (depth > DEPTH_MAX) return `… is circular, or nested more than ${DEPTH_MAX} deep`;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const problem = notJson(value[index], depth + 1);
      if (problem) return depth > 8 ? problem : `[${index}]${problem}`;
    }
    return undefined;
  }
  // By depth and not by identity: under Jest, plain objects come from two realms.
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype && Object.getPrototypeOf(prototype)) return ` is a ${value.constructor.name}`;
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    const problem = field === undefined ? undefined : notJson(field, depth + 1);
    if (problem) return depth > 8 ? problem : `.${key}${problem}`;
  }
  return undefined;
}

/** The source of time or chance that was last used while `watchingAmbient`. */
export const ambient: { used: string | undefined } = { used: undefined };

/** Runs synchronous work, noting in `ambient` any use of the clock or of chance. */
export function watchingAmbient<T>(work: () => T): T {
  const [realDate, realRandom] = [Date, Math.random];
  const note = (): void => void (ambient.used = 'Date');
  globalThis.Date = new Proxy(realDate, {
    construct: (target, args) => (args.length === 0 && note(), Reflect.construct(target, args)),
    get: (target, key) => (key === 'now' && note(), Reflect.get(target, key)),
  });
  Math.random = () => ((ambient.used = 'Math.random'), realRandom());
  try {
    return work();
  } finally {
    globalThis.Date = realDate;
    Math.random = realRandom;
  }
}
