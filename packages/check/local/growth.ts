/** The sizes of context keys, for bounds and for noticing a context that has no end. */
import type { LocalState, Timer } from '../../semantics/index.js';
import { LimitReached } from '../limits.js';

/** Up to here, a search is given the benefit of the doubt. */
export const STATES_MAX = 100_000;
export const CHARACTERS_MAX = 10_000_000;
/** A key keeps growing if it has been larger than ever so many times. */
const RECORDS_MIN = 5;
const CHILDREN_MAX = 10;
const STATES_WHEN_CROWDED_MAX = 1_000;
const COPIES_OF_TIMER_MAX = 8;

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

/** The largest number, list or text at any depth. */
function deepSizeOf(value: unknown): number {
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return sizeOf(value);
  return Object.values(value).reduce<number>(
    (size, part) => Math.max(size, deepSizeOf(part)),
    sizeOf(value),
  );
}

const LIMIT_EVENTS = 'Limit the outside events to check the runs with so many: --requests 5.';
const boundAdvice = (key: string): string =>
  `Give it a bound to check the runs within it: --bound ${key}=5, or bounds: { ${key}: 5 }.`;

/** Outside events never end, so a machine that grows with them would take all the memory there is. */
export class GrowthWatch {
  private readonly records = new Map<string, { size: number; times: number }>();
  private states = 0;
  private characters = 0;
  private stopped = false;

  constructor(private readonly bounded: readonly string[]) {}

  /** Takes note of a new state, whose text is so long. */
  note(
    { snapshot, children = [] }: LocalState,
    characters: number,
    timers: readonly Timer[] = [],
  ): void {
    this.states++;
    this.characters += characters;
    const isLate = this.states > STATES_MAX || this.characters > CHARACTERS_MAX;
    this.noteContext(snapshot.context, isLate);
    for (const child of children) this.noteContext(child.snapshot.context, isLate);
    // Children that end in any order multiply the states, and each makes every step dearer.
    const isCrowded = children.length > CHILDREN_MAX && this.states > STATES_WHEN_CROWDED_MAX;
    if (
      this.growsTo('children', children.length) &&
      (isLate || isCrowded) &&
      !this.bounded.includes('children')
    ) {
      this.stop('The number of children', children.length, boundAdvice('children'));
    }
    const copies = timers.filter(({ id }) => id === timers.at(-1)!.id).length;
    if (copies > COPIES_OF_TIMER_MAX && this.growsTo('timers ', copies, 1)) {
      this.stop(`The number of delayed ${timers.at(-1)!.id} events`, copies, LIMIT_EVENTS);
    }
  }

  private noteContext(context: unknown, isLate: boolean): void {
    if (typeof context !== 'object' || Array.isArray(context)) return;
    for (const key in context) {
      const value = context[key as keyof object];
      const [size, deepSize] = [sizeOf(value), deepSizeOf(value)];
      const [grows, growsInside] = [
        this.growsTo(`.${key}`, size),
        deepSize > size && this.growsTo(`..${key}`, deepSize),
      ];
      if (!isLate) continue;
      if (grows && !this.bounded.includes(key)) this.stop(`context.${key}`, size, boundAdvice(key));
      if (growsInside) this.stop(`A value inside context.${key}`, deepSize, LIMIT_EVENTS);
    }
  }

  /** Whether this is larger than ever, and not for the first few times. */
  private growsTo(name: string, size: number, timesMin = RECORDS_MIN): boolean {
    const record = this.records.get(name);
    if (!record) this.records.set(name, { size, times: 0 });
    if (!record || size <= record.size) return false;
    record.size = size;
    return ++record.times >= timesMin;
  }

  private stop(what: string, size: number, advice: string): void {
    if (this.stopped) return;
    this.stopped = true;
    const growth = `${what} kept growing, to ${size.toLocaleString('en')}`;
    throw new KeptGrowing('states', `${growth}, and no violation was found on the way. ${advice}`);
  }
}

/** Its message is the whole explanation. */
export class KeptGrowing extends LimitReached {}
