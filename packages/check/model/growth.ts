/** The sizes of context keys, for bounds and for noticing a context that has no end. */
import type { LocalState } from '../../semantics/index.js';
import { LimitReached } from '../limits.js';

/** Up to here, a search is given the benefit of the doubt. */
export const STATES_MAX = 100_000;
export const CHARACTERS_MAX = 10_000_000;
/** A key keeps growing if it has been larger than ever so many times. */
const RECORDS_MIN = 5;

/** A number's magnitude, the length of a list or a text, or the largest of an object's size and parts. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'number') return Math.abs(value);
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return 0;
  const parts = Object.values(value);
  return parts.reduce<number>(
    (size, part) => Math.max(size, typeof part === 'string' ? 0 : sizeOf(part)),
    parts.length,
  );
}

/** Whether a key is larger than `max` in the machine or in a child. `children` counts those. */
export function exceeds({ snapshot, children }: LocalState, key: string, max: number): boolean {
  if (sizeOf(snapshot.context[key]) > max) return true;
  if (!children) return false;
  if (key === 'children' && children.length > max) return true;
  return children.some((child) => sizeOf(child.snapshot.context?.[key]) > max);
}

/** Outside events never end, so a context that grows with them would take all the memory there is. */
export class GrowthWatch {
  private readonly records = new Map<string, { size: number; times: number }>();
  private states = 0;
  private characters = 0;
  private stopped = false;

  constructor(private readonly bounded: readonly string[]) {}

  /** Takes note of a new local state, whose text is so long. */
  note({ snapshot, children = [] }: LocalState, characters: number): void {
    this.states++;
    this.characters += characters;
    this.noteContext(snapshot.context);
    for (const child of children) this.noteContext(child.snapshot.context);
    if (children.length > 0) this.noteSize('children', children.length);
  }

  private noteContext(context: unknown): void {
    if (typeof context !== 'object' || Array.isArray(context)) return;
    for (const key in context) this.noteSize(key, sizeOf(context[key as keyof object]));
  }

  private noteSize(key: string, size: number): void {
    const record = this.records.get(key);
    if (!record) return void this.records.set(key, { size, times: 0 });
    if (size <= record.size) return;
    record.size = size;
    const isLate = this.states > STATES_MAX || this.characters > CHARACTERS_MAX;
    if (++record.times < RECORDS_MIN || !isLate || this.stopped || this.bounded.includes(key))
      return;
    this.stopped = true;
    const what = key === 'children' ? 'The number of children' : `context.${key}`;
    throw new KeptGrowing(
      'states',
      `${what} kept growing, to a size of ${size.toLocaleString('en')}, and no violation was found on the way. ` +
        `Give it a bound to check the runs within it: --bound ${key}=5, or bounds: { ${key}: 5 }.`,
    );
  }
}

/** Its message is the whole explanation. */
export class KeptGrowing extends LimitReached {}
