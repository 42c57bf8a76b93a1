/** Puts together the reductions of an untimed model that suit what is known of it so far. */
import type { Model, StateSpace } from '../model/model.js';
import { DeadMessages, type Deadness } from './dead-messages.js';
import { canMergeSteps, MacroSteps } from './macro-steps.js';
import { canUsePersistentSets, PersistentSets, Topology } from './persistent-sets.js';
import type { ReductionName } from './reduction.js';
import { SleepSets } from './sleep-sets.js';
import { Symmetry, symmetryGroups } from './symmetry/symmetry.js';

/** Both of these rule sleep sets out, so they are worth using only where they do better. */
const CHANNELS_PER_PROCESS_MAX = 1.5;
const TRANSPOSITIONS_MIN = 2;

export interface ReducedParts {
  moves: SleepSets;
  persistentSets: PersistentSets | undefined;
  deadMessages: DeadMessages | undefined;
}

export interface Reduced {
  space: StateSpace;
  used: ReductionName[];
  /** Present if other threads can expand its states, from these parts. */
  parts?: ReducedParts;
}

/** If `forced`, every allowed reduction that is sound is used, whether or not it pays. */
export function reduce(
  model: Model,
  allowed: ReadonlySet<ReductionName>,
  forced: boolean,
  deadness: Deadness,
): Reduced {
  const found = allowed.has('symmetry') ? symmetryGroups(model) : [];
  const groups = forced || found.flat().length >= TRANSPOSITIONS_MIN ? found : [];
  const topology =
    allowed.has('persistent-sets') && canUsePersistentSets(model) ? new Topology(model) : undefined;
  const isSparse =
    topology && topology.channels <= CHANNELS_PER_PROCESS_MAX * model.processes.length;
  const persistent = topology !== undefined && (forced || groups.length > 0 || isSparse!);
  // On a one-way ring a process has no choice of message, and states merge best if it takes each at once.
  const isRing = persistent && !forced && topology.channels <= model.processes.length;
  const uses = {
    'macro-steps': allowed.has('macro-steps') && canMergeSteps(model) && !isRing,
    'sleep-sets': allowed.has('sleep-sets') && !persistent && groups.length === 0,
    'persistent-sets': persistent,
    'dead-messages':
      allowed.has('dead-messages') &&
      !model.properties.readSet.isOpaque &&
      (forced || deadness.isPromising),
    symmetry: groups.length > 0,
  };
  const moves = new (uses['macro-steps'] ? MacroSteps : SleepSets)(model, uses['sleep-sets']);
  const persistentSets = persistent ? new PersistentSets(model, moves, topology) : undefined;
  const chosen = persistentSets ?? moves;
  const deadMessages = uses['dead-messages']
    ? new DeadMessages(model, chosen, deadness)
    : undefined;
  const inner = deadMessages ?? chosen;
  return {
    space: uses.symmetry ? new Symmetry(model, inner, groups) : inner,
    parts: uses.symmetry ? undefined : { moves, persistentSets, deadMessages },
    used: (Object.keys(uses) as (keyof typeof uses)[]).filter((name) => uses[name]),
  };
}
