import type { AnyMachineSnapshot, AnyTransitionDefinition, StateValue } from 'xstate';
import type { Id, Message } from '../../core/index.js';

/** The state of one instance of a machine between two steps, without its timers. */
export interface LocalState {
  readonly snapshot: AnyMachineSnapshot;
  /**
   * A request that the chart does not show. It has `ignored` the request, so the application still
   * waits. Or the request was `cancelled` and the chart cannot cancel, so the host will release the
   * grant when it comes.
   */
  readonly request: 'ignored' | 'cancelled' | undefined;
}

export interface Send {
  readonly to: Id;
  readonly message: Message;
  /** What the receiver gets: the message with `from`. */
  readonly event: Message;
}

/** A request for a random integer from 0 to `below - 1`. */
export interface Draw {
  readonly name: string;
  readonly below: number;
}

export interface Timer {
  /** Its name in a trace: XState's id for it, or else the type of its event. */
  readonly id: string;
  readonly delay: number;
  /** The machine gets this when the delay is over. */
  readonly event: Message;
  /** A delayed `raise` without an id cannot be cancelled. */
  readonly cancellable: boolean;
}

export type TimerCommand = Timer | { readonly cancel: string };

/** One step of one machine: its new state, and the effects that it asks for, each in order. */
export interface Reaction extends LocalState {
  readonly sends: readonly Send[];
  readonly draws: readonly Draw[];
  readonly timers: readonly TimerCommand[];
  /** The events that it emitted for its application. */
  readonly outputs: readonly Message[];
  /** The arguments of each `log` action. */
  readonly logs: readonly (readonly unknown[])[];
  /** The chart's transitions that were taken. */
  readonly transitions: readonly AnyTransitionDefinition[];
  /** The state value and the sorted tags, each only if it changed. */
  readonly state: StateValue | undefined;
  readonly tags: string[] | undefined;
}

/** Computes a machine's steps. `Host` does so with XState, and the others wrap a `Host`. */
export interface Interpreter {
  start(): Reaction;
  react(local: LocalState, event: Message): Reaction;
}

export const NONE: readonly never[] = [];
