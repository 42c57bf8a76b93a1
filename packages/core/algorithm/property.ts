import type { AnyActorRef, StateValue } from 'xstate';
import type { Id, Json, JsonObject, Message } from '../contract.js';

/** One process, as a property sees it. */
export interface ProcessView<Context = JsonObject> {
  readonly id: Id;
  /** Present if the algorithm has `roles`. */
  readonly role?: string;
  readonly state: StateValue;
  readonly tags: ReadonlySet<string>;
  readonly context: Context;
  /** A paused process does nothing, and its timers fire as soon as it resumes. */
  readonly paused: boolean;
  /** It has crashed, and this is its last state. Only an algorithm's own `always` sees such a process. */
  readonly crashed?: boolean;
  /** Its invoked and spawned actors by id, as in XState's snapshot. */
  readonly children?: Readonly<Record<string, AnyActorRef | undefined>>;
  /** These three are as in XState's snapshot, and are present for a machine from `fromMachine`. */
  readonly status?: 'active' | 'done' | 'error' | 'stopped';
  readonly output?: unknown;
  readonly error?: unknown;
  /** Whether such a machine is in a state that is not final and that nothing can leave. */
  isStuck?(): boolean;
}

/** The whole system at one moment. With named sections, each section is a world of its own. */
export interface World<Context = JsonObject, Monitors = MonitorStates> {
  readonly members: readonly Id[];
  /** In ring order. Crashed ones are left out, except for an algorithm's own `always`. */
  readonly processes: readonly ProcessView<Context>[];
  /** The messages in flight. Those of one channel are in the order of sending. */
  readonly messages: readonly { from: Id; to: Id; message: Message }[];
  /** What each monitor remembers of the run so far. */
  readonly monitors: Monitors;
}

/** An event of the application, an output or a crash, with the process at which it happened. */
export type ObservedEvent = Message & { readonly node: Id };

/** Folds the history of a run into JSON. It belongs to no process, so it outlives crashes. */
export interface Monitor<State = Json> {
  initial: State;
  /** By the type of the event. Each returns the next state, and leaves the old one as it is. */
  on: Readonly<Record<string, MonitorRule<State>>>;
}

// A method's parameters are bivariant, so a rule may declare the payload that it expects.
type MonitorRule<State> = { rule(state: State, event: ObservedEvent): State }['rule'];

export type MonitorStates = Readonly<Record<string, Json>>;

/** A bound on how many processes pass a test. Judging it takes the same time for any number. */
export interface Count<Context = JsonObject> {
  atLeast?: number;
  atMost?: number;
  of(process: ProcessView<Context>): boolean;
}

export type Condition<Context = JsonObject, Monitors = MonitorStates> =
  Count<Context> | ((world: World<Context, Monitors>) => boolean);

/** A named claim about every run. It has exactly one of the four kinds. */
export interface Property<Context = JsonObject, Monitors = MonitorStates> {
  name: string;
  /** The claim as a sentence. */
  description?: string;
  /** Safety: true at every moment. */
  always?: Condition<Context, Monitors>;
  /** Liveness: true from some moment on, in every fair run. */
  eventually?: Condition<Context, Monitors>;
  /** True at some moment of some run, so that a system that does nothing cannot pass. */
  sometimes?: Condition<Context, Monitors>;
  /** Safety: each new number that a process shows is greater than all shown before. */
  rising?(process: ProcessView<Context>): number | undefined;
  /** Says what is wrong with a world that breaks it. */
  explain?(world: World<Context, Monitors>): string;
}

export const PROPERTY_KINDS = ['always', 'eventually', 'sometimes', 'rising'] as const;

export const conditionOf = (property: Property): Condition | undefined =>
  property.always ?? property.eventually ?? property.sometimes;
