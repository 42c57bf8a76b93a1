import type { Json, JsonObject } from '../../core/index.js';

/** Maps the counters among an object's fields. Each is a number, or a list or record of them. 0 is none. */
export function mapCounters<T extends JsonObject>(
  fields: T,
  names: readonly string[],
  map: (value: number) => number,
): T {
  const inside = (value: Json | undefined): Json | undefined => {
    if (typeof value === 'number') return value === 0 ? 0 : map(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(inside) as Json;
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inside(part)]));
  };
  const mapped: Record<string, Json | undefined> = { ...fields };
  for (const name of names) if (name in fields) mapped[name] = inside(fields[name]);
  return mapped as T;
}
