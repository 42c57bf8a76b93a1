import type { StateValue } from 'xstate';
import type { Id, JsonObject, Message } from '../contract.js';

/** One process, as a property sees it. */
export interface ProcessView<Context = JsonObject> {
  readonly id: Id;
  readonly state: StateValue;
  readonly tags: ReadonlySet<string>;
  readonly context: Context;
  /** A paused process does nothing, and its timers fire as soon as it resumes. */
  readonly paused: boolean;
}

/** The whole system at one moment. With named sections, each section is a world of its own. */
export interface World<Context = JsonObject> {
  readonly members: readonly Id[];
  /** The processes that have not crashed, in ring order. */
  readonly processes: readonly ProcessView<Context>[];
  /** The messages in flight. Those of one channel are in the order of sending. */
  readonly messages: readonly { from: Id; to: Id; message: Message }[];
}

/** A bound on how many processes pass a test. Judging it takes the same time for any number. */
export interface Count<Context = JsonObject> {
  atLeast?: number;
  atMost?: number;
  of(process: ProcessView<Context>): boolean;
}

export type Condition<Context = JsonObject> = Count<Context> | ((world: World<Context>) => boolean);

/** A named claim about every run. It has exactly one of the four kinds. */
export interface Property<Context = JsonObject> {
  name: string;
  /** The claim as a sentence. */
  description?: string;
  /** Safety: true at every moment. */
  always?: Condition<Context>;
  /** Liveness: true from some moment on, in every fair run. */
  eventually?: Condition<Context>;
  /** True at some moment of some run, so that a system that does nothing cannot pass. */
  sometimes?: Condition<Context>;
  /** Safety: each new number that a process shows is greater than all shown before. */
  rising?(process: ProcessView<Context>): number | undefined;
  /** Says what is wrong with a world that breaks it. */
  explain?(world: World<Context>): string;
}

export const PROPERTY_KINDS = ['always', 'eventually', 'sometimes', 'rising'] as const;

export const conditionOf = (property: Property): Condition | undefined =>
  property.always ?? property.eventually ?? property.sometimes;

export const admits = ({ atLeast = 0, atMost = Infinity }: Count, count: number): boolean =>
  count >= atLeast && count <= atMost;
