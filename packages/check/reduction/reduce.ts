/** Wraps a model in the reductions that the plan has chosen. */
import type { Model, StateSpace } from '../model/model.js';
import type { Choice } from '../plan/reductions.js';
import { DeadMessages, type Deadness } from './dead-messages.js';
import { MacroSteps } from './macro-steps.js';
import { PersistentSets, Topology } from './persistent-sets.js';
import { SleepSets } from './sleep-sets.js';
import { Symmetry } from './symmetry/symmetry.js';

/** From the inside out. `space` is the outermost, and `inner` is all but symmetry. */
export interface Reduced {
  moves: SleepSets;
  persistentSets: PersistentSets | undefined;
  deadMessages: DeadMessages | undefined;
  inner: StateSpace;
  symmetry: Symmetry | undefined;
  space: StateSpace;
}

/** For an untimed model. */
export function reduce(model: Model, { reasons, groups }: Choice, deadness: Deadness): Reduced {
  const moves = new (reasons['macro-steps'] ? MacroSteps : SleepSets)(
    model,
    'sleep-sets' in reasons,
  );
  const persistentSets = reasons['persistent-sets']
    ? new PersistentSets(model, moves, new Topology(model))
    : undefined;
  const deadMessages = reasons['dead-messages']
    ? new DeadMessages(model, persistentSets ?? moves, deadness)
    : undefined;
  const inner = deadMessages ?? persistentSets ?? moves;
  const symmetry = reasons.symmetry ? new Symmetry(model, inner, groups) : undefined;
  return { moves, persistentSets, deadMessages, inner, symmetry, space: symmetry ?? inner };
}
