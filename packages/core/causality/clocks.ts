/** Lamport clocks (1978) and vector clocks (Fidge, Mattern, 1988), as pure functions. */
import type { Id } from '../contract.js';

/** The clock after a local event or a send. */
export const lamportTick = (clock: number): number => clock + 1;

/** The clock after receiving a message that was sent at `stamp`. */
export const lamportReceive = (clock: number, stamp: number): number => Math.max(clock, stamp) + 1;

/** A Lamport timestamp and the process that gave it. */
export interface Stamped {
  readonly stamp: number;
  readonly id: Id;
}

/** Lamport's total order as a comparator for `sort`: by timestamp, then by id. */
export const compareStamped = (a: Stamped, b: Stamped): number => a.stamp - b.stamp || a.id - b.id;

/** Whether `a` comes before `b` in Lamport's total order. */
export const precedes = (a: Stamped, b: Stamped): boolean => compareStamped(a, b) < 0;

/** Counters by position. */
export type DenseVector = readonly number[];
/** Counters by process name or id. */
export type SparseVector = { readonly [process: string]: number };
/** A vector clock. In both forms, a counter that is missing is 0. */
export type Vector = DenseVector | SparseVector;

/** The happened-before relation between two events. */
export type Order = 'before' | 'after' | 'equal' | 'concurrent';

const isDense = (vector: Vector): vector is DenseVector => Array.isArray(vector);

// A process may be called "constructor", so inherited keys must not count.
const counter = (vector: Vector, key: string | number): number =>
  Object.hasOwn(vector, key) ? (vector as SparseVector)[key] : 0;

function tick(vector: Vector, own: string | number): Vector {
  if (!isDense(vector)) return { ...vector, [own]: counter(vector, own) + 1 };
  const next = [...vector];
  while (next.length <= Number(own)) next.push(0);
  next[Number(own)]++;
  return next;
}

function merge(a: Vector, b: Vector): Vector {
  if (isDense(a) && isDense(b)) {
    const [long, short] = a.length < b.length ? [b, a] : [a, b];
    return long.map((count, index) => Math.max(count, short[index] ?? 0));
  }
  const keys = Object.keys({ ...a, ...b }).sort();
  return Object.fromEntries(keys.map((key) => [key, Math.max(counter(a, key), counter(b, key))]));
}

/** The clock after a local event or a send. In an array, `own` is a position, from 0. */
export function vectorTick(vector: DenseVector, own: number): number[];
export function vectorTick(vector: SparseVector, own: string | number): Record<string, number>;
export function vectorTick(vector: Vector, own: string | number): Vector {
  return tick(vector, own);
}

/** The larger of each pair of counters. */
export function vectorMerge(a: DenseVector, b: DenseVector): number[];
export function vectorMerge(a: SparseVector, b: SparseVector): Record<string, number>;
export function vectorMerge(a: Vector, b: Vector): Vector {
  return merge(a, b);
}

/** The clock after receiving a message that was sent at `stamp`. */
export function vectorReceive(vector: DenseVector, stamp: DenseVector, own: number): number[];
export function vectorReceive(
  vector: SparseVector,
  stamp: SparseVector,
  own: string | number,
): Record<string, number>;
export function vectorReceive(vector: Vector, stamp: Vector, own: string | number): Vector {
  return tick(merge(vector, stamp), own);
}

const exceedsSomewhere = (a: Vector, b: Vector): boolean =>
  isDense(a) && isDense(b)
    ? a.some((count, index) => count > (b[index] ?? 0))
    : Object.entries(a).some(([key, count]) => count > counter(b, key));

/**
 * Whether the event stamped `a` is before the one stamped `b`, after it, or concurrent with it.
 *
 * @example vectorCompare({ p: 2, q: 1 }, { q: 1, r: 4 }) // 'concurrent'
 */
export function vectorCompare(a: DenseVector, b: DenseVector): Order;
export function vectorCompare(a: SparseVector, b: SparseVector): Order;
export function vectorCompare(a: Vector, b: Vector): Order {
  const [ahead, behind] = [exceedsSomewhere(a, b), exceedsSomewhere(b, a)];
  if (ahead) return behind ? 'concurrent' : 'after';
  return behind ? 'before' : 'equal';
}
