import type { AnyStateMachine, ContextFrom } from 'xstate';
import type { Id, Json, JsonObject, ProcessInput } from '../contract.js';
import type { Display } from './display.js';
import { agreement, election, type Winner } from '../families/election.js';
import type { Family } from '../families/family.js';
import { mutex } from '../families/mutex.js';
import type { ProcessView, Property } from './property.js';
import type { Scenario } from '../scenario/scenario.js';

/** A setting of an algorithm. It reaches the machine as input, and the machine has the default. */
export interface Option {
  description: string;
  /** The kind of value (`integer` is 0 or more), or the words to choose from. */
  accepts?: 'boolean' | 'integer' | readonly string[];
  /** Checks the value and turns it into input, once for all processes. Throws `QuorateError`. */
  resolve?(value: Json | undefined, members: readonly Id[]): Json;
}

interface Definition<Machine, Context> {
  name: string;
  family: 'mutex' | 'election' | Family;
  machine: Machine;

  description?: string;
  /** How textbooks classify it, such as `token` or `permission`, and `static` or `dynamic`. */
  traits?: readonly string[];
  assumptions?: readonly string[];
  /** Messages per entry or per election, as a formula in n. */
  cost?: string;
  /** Formulas in message delays. */
  delays?: { entry: string; synchronization: string };
  /** Marks an algorithm that is shipped for its flaw, with the command that shows it. */
  lesson?: { flaw: string; command: string };

  options?: Readonly<Record<string, Option>>;
  /** Who takes part when `requests` is one number. By default, everyone. */
  requesters?(members: readonly Id[]): readonly Id[];
  /** What a scenario has unless it says otherwise. */
  defaults?: Pick<Scenario, 'nodes' | 'requests' | 'hold' | 'think'>;
  /**
   * Inputs that may have any value below the given bound at the start.
   * A run draws them from its seed, and the checker tries every combination.
   */
  arbitrary?(input: ProcessInput & JsonObject): Readonly<Record<string, number>>;
  /** Context keys that survive a restart, and come back as `input.stored`. */
  durable?: readonly (keyof Context & string)[];

  /** Context keys whose new values a story shows beside each step. */
  shown?: readonly (keyof Context & string)[];
  /** What the lab draws, beside what the family declares. */
  display?: Display<Context>;

  /** Judged beside the family's. One with the same name replaces the family's. */
  properties?: readonly Property<Context>[];
  /** An election's rightful winner. */
  winner?: Winner<Context>;
  /** What a process still lacks. A stuck run reports it. */
  waitsFor?(process: ProcessView<Context>): { message: string; from: readonly Id[] } | undefined;
  /**
   * Its runs never go quiet. They stop once the workload is done and every `eventually` property
   * has held for `settle` longest message delays, by default 0.
   */
  endless?: true | { settle: number };
  /**
   * The checker gives every message exactly the longest delay, and says so. That is for charts
   * with so many timers that every mix of delays is out of reach.
   */
  punctual?: boolean;
  /**
   * The checker explores no state in which one of these context keys exceeds its bound,
   * and caps a draw of the same name there.
   */
  bounds?: { readonly [Key in keyof Context & string]?: number };
}

/** A machine, and what the tools must know about it. */
export type Algorithm<Machine extends AnyStateMachine = AnyStateMachine> = Definition<
  Machine,
  JsonObject
>;

/** Adds types and nothing else. Properties see the machine's own context. */
export function defineAlgorithm<Machine extends AnyStateMachine>(
  algorithm: Definition<Machine, NoInfer<ContextFrom<Machine>>>,
): Algorithm<Machine> {
  return algorithm as unknown as Algorithm<Machine>;
}

export const FAMILIES: Readonly<Record<'mutex' | 'election', Family>> = { mutex, election };

export const familyOf = ({ family }: Algorithm): Family =>
  typeof family === 'string' ? FAMILIES[family] : family;

/** The family's properties and the algorithm's own. */
export function propertiesOf(algorithm: Algorithm): Property[] {
  const all = [
    ...(familyOf(algorithm).properties ?? []),
    ...(algorithm.family === 'election' ? [agreement(algorithm.winner)] : []),
    ...(algorithm.properties ?? []),
  ];
  return [...new Map(all.map((property) => [property.name, property])).values()];
}
