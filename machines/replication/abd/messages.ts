import type { Id, Json } from '../../../packages/core/index.js';

export type Role = 'client' | 'replica';

/** A value with its timestamp: a counter, and the writer's id to break ties. */
export type Version = { counter: number; writer: Id; value: Json };

export const UNWRITTEN: Version = { counter: 0, writer: 0, value: null };

export const isNewer = (a: Version, b: Version): boolean =>
  a.counter > b.counter || (a.counter === b.counter && a.writer > b.writer);

/** `operation` numbers a client's operations, so that it can tell a late answer from a fresh one. */
export type ToReplica =
  { type: 'QUERY'; operation: number } | { type: 'STORE'; operation: number; version: Version };

export type ToClient =
  { type: 'VALUE'; operation: number; version: Version } | { type: 'STORED'; operation: number };
