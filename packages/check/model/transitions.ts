import { IntList } from '../collections/int-list.js';
import type { Allowance } from '../limits.js';

/** One move of one process, as far as that process can tell: the offset of its record in `Edges`. */
export type Edge = number;

/** The fields of a record. */
export const KIND_OF = 0;
export const DETAIL = 1;
/** How far it advances the stage, or `BEYOND`. */
export const ADVANCE = 2;
/** Its bit in a sleep set, or 0. */
export const BIT = 3;
/** The phases before and after. */
export const FROM = 4;
export const NEXT = 5;
/** 1 if it can be part of a leap before its last move. */
export const SILENT = 6;
/** Where the record ends. */
export const END = 7;
/** The rest are pairs: a receiver's index, and the letter. */
export const SENDS = 8;

export interface EdgeFields {
  kind: number;
  detail: number;
  advance: number;
  bit: number;
  from: number;
  next: number;
  silent: boolean;
  sends: readonly number[];
}

/** The edges of all processes, one record after another. */
export class Edges {
  readonly records: IntList;

  constructor(allowance: Allowance) {
    this.records = new IntList(allowance);
  }

  add({ kind, detail, advance, bit, from, next, silent, sends }: EdgeFields): Edge {
    const edge = this.records.extend(SENDS + sends.length);
    const { values, length } = this.records;
    values[edge + KIND_OF] = kind;
    values[edge + DETAIL] = detail;
    values[edge + ADVANCE] = advance;
    values[edge + BIT] = bit;
    values[edge + FROM] = from;
    values[edge + NEXT] = next;
    values[edge + SILENT] = Number(silent);
    values[edge + END] = length;
    for (let nth = 0; nth < sends.length; nth++) values[edge + SENDS + nth] = sends[nth];
    return edge;
  }

  get(edge: Edge, field: number): number {
    return this.records.values[edge + field];
  }
}
