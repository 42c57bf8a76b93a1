import type { Json, JsonObject } from '../../core/index.js';

/**
 * Maps the counters among an object's fields. Each is a number, or a list or record of them. 0 is none.
 * `queue.stamp` names the `stamp` of the object in `queue`, or of each object in it.
 */
export function mapCounters<T extends JsonObject>(
  fields: T,
  names: readonly string[],
  map: (value: number) => number,
): T {
  const inside = (value: Json | undefined, path: readonly string[]): Json | undefined => {
    if (typeof value === 'number') return value === 0 || path.length > 0 ? value : map(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => inside(item, path)) as Json;
    const [key, ...rest] = path;
    const record = value as JsonObject;
    if (key !== undefined)
      return key in record ? { ...record, [key]: inside(record[key], rest) } : record;
    return Object.fromEntries(Object.entries(record).map(([key, part]) => [key, inside(part, [])]));
  };
  return names.reduce((mapped, name) => inside(mapped, name.split('.')) as T, fields);
}

/** The values of the counters in some contexts or messages, in ascending order. */
export function countersIn(objects: readonly JsonObject[], names: readonly string[]): number[] {
  const values = new Set<number>();
  for (const fields of objects) mapCounters(fields, names, (value) => (values.add(value), value));
  return [...values].sort((a, b) => a - b);
}
