import type { Setup } from '../../core/index.js';
import type { TransitionCache } from '../cache/transition-cache.js';
import type { ResourceBudget } from '../limits.js';
import type { EnvironmentTable } from './environment-table.js';
import type { Inboxes } from './inboxes.js';
import type { TransitionTable } from './transitions.js';

/** What the processes of one model share. */
export interface ModelContext {
  readonly setup: Setup;
  readonly budget: ResourceBudget;
  readonly cache: TransitionCache;
  readonly transitions: TransitionTable;
  readonly environments: EnvironmentTable;
  /** By process. */
  readonly inboxes: readonly Inboxes[];
  /** The model keeps clocks. One that does not throws `TimerArmed` when it meets a timer. */
  readonly timed: boolean;
  readonly bounds: readonly (readonly [key: string, max: number])[];
  /** The bounds that have cut a run off, and those that have only left out values of a draw. */
  readonly exceeded: Set<string>;
  readonly capped: Set<string>;
}

/** A model without clocks has met a timer, and must be built again with them. */
export class TimerArmed extends Error {}
