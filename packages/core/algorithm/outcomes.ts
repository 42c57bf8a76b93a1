/** What stands in for a promise, a callback or an observable when nothing real may run. */
import type { Message } from '../contract.js';

/* eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each actor has its own input. */
type Choices<Value> = readonly Value[] | ((input: any) => readonly Value[]);

/** How one actor may answer. Each key is a list, or a function from the actor's input to a list. */
export interface Outcomes {
  /** The outputs with which it may finish. */
  done?: Choices<unknown>;
  /** The errors with which it may fail. */
  error?: Choices<unknown>;
  /** The events that a callback may send back, or the values of an observable, each any number of times. */
  events?: Choices<unknown>;
}

export const OUTCOME_KINDS = ['done', 'error', 'events'] as const;

/** Marks a machine that is an application by itself, and not one process of a protocol. */
export interface Standalone {
  /** What may come from outside. By default, each type that the chart handles, with no payload. */
  events?: readonly Message[];
  /** What may come from outside straight to a child, by the child's name. */
  childEvents?: Readonly<Record<string, readonly Message[]>>;
  /** The machine's input. */
  input?: unknown;
}

/** The events with which a host addresses a child. Each names it in `actor`, by its address. */
export const CHILD_EVENT = {
  /** The child finishes with `output`. */
  done: 'quorate.done',
  /** The child fails with `error`. */
  error: 'quorate.error',
  /** The child sends `event` to its parent. */
  send: 'quorate.send',
  /** An observable gives `value`. */
  next: 'quorate.next',
  /** The child gets `event`, whose delay is over. */
  receive: 'quorate.receive',
} as const;

export const isChildEvent = ({ type }: Message): boolean => type.startsWith('quorate.');

/** Whether the event is a child's last answer, which must come in the end. */
export const settles = ({ type }: Message): boolean =>
  type === CHILD_EVENT.done || type === CHILD_EVENT.error;
