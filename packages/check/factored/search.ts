/**
 * A quick proof of safety for a plain machine with no timers or children. It can only say that
 * everything holds. In any other case it gives up, and the general search has the last word.
 */
import type { ProcessView, Setup, World } from '../../core/index.js';
import { standalone } from '../../core/families/standalone.js';
import {
  LazyWorld,
  NEVER_STARTED,
  programsOf,
  specificationOf,
  viewOf,
  type Claim,
} from '../../semantics/index.js';
import { StateSet } from '../collections/state-set.js';
import type { ResourceBudget } from '../limits.js';
import { CHARACTERS_MAX, STATES_MAX } from '../local/growth.js';
import { unreachedIn, type Unreached } from '../report/diagnosis.js';
import { runTimeSliced, SLICE, type Coroutine } from '../time-slicing.js';
import { FactoredSteps } from './steps.js';
import { decline } from './tracking.js';

export interface Proof {
  states: number;
  transitions: number;
  unreached: Unreached;
}

/** A context that still takes new values after so many states probably has no end. */
const STATES_WHILE_GROWING_MAX = 4_000_000;
const RUNNING = {
  ...NEVER_STARTED,
  status: 'up',
  timers: [{ armed: [], cancellable: [] }],
} as const;

class LoneWorld extends LazyWorld {
  constructor(private readonly view: ProcessView) {
    super([view.id], {}, false);
  }

  protected listProcesses(): ProcessView[] {
    return [this.view];
  }

  protected listMessages(): World['messages'] {
    return [];
  }
}

/** The scenario must have no faults and no bounds. */
export async function proveFactored(
  setup: Setup,
  budget: ResourceBudget,
  report: (states: number) => void,
): Promise<Proof | undefined> {
  const { algorithm, operations, properties, scenario } = setup;
  const isFit = operations[0][0]?.repeats && !algorithm.monitors && scenario.down.length === 0;
  if (!isFit || !properties.every(({ always }) => always)) return undefined;
  const proof = { states: 0, transitions: 0 };
  try {
    const unreached = await runTimeSliced(explore(setup, budget, proof), () => {
      budget.assertTimeLeft();
      report(proof.states);
    });
    return { ...proof, unreached };
  } catch {
    // Whatever went wrong, the general search meets it too, and can say how it comes about.
    budget.releaseAll();
    return undefined;
  }
}

function* explore(
  setup: Setup,
  budget: ResourceBudget,
  proof: Omit<Proof, 'unreached'>,
): Coroutine<Unreached> {
  const [program] = programsOf(setup);
  const steps = new FactoredSteps(program, setup.inputOf(0), budget);
  const { claims } = specificationOf(setup);
  // No step fails here, so the default properties can only be false where nothing changes.
  const ownClaims = claims.filter(({ property }) => !standalone.properties!.includes(property));
  const judge = (state: Int32Array, judged: readonly Claim[]): void => {
    const view = viewOf({ id: setup.members[0] }, program, RUNNING, {
      snapshot: steps.snapshotOf(state),
      request: undefined,
    });
    for (const claim of judged) {
      if (!(claim.count ? claim.allows(claim.counts(view)) : claim.holdsIn(new LoneWorld(view))))
        decline();
    }
  };
  const seen = new StateSet(steps.initial.length, budget);
  const [state, next] = [steps.initial.slice(), steps.initial.slice()];
  seen.add(state, 0);
  for (let values = 0; proof.states < seen.size; proof.states++) {
    if (proof.states % SLICE === 0) {
      const { found } = steps;
      const isGrowing = found.values > values && proof.states > STATES_WHILE_GROWING_MAX;
      if (isGrowing || found.values > STATES_MAX || found.characters > CHARACTERS_MAX) decline();
      values = found.values;
      yield;
    }
    if (proof.states >= budget.limits.states) decline();
    seen.read(proof.states, state);
    let moves = false;
    for (let event = 0; event < steps.events.length; event++) {
      const writes = steps.writesOf(state, event);
      if (steps.isHandled(writes)) proof.transitions++;
      if (writes.length === 0) continue;
      for (let part = 0; part < state.length; part++) next[part] = state[part];
      for (let at = 0; at < writes.length; at += 2) next[writes[at]] = writes[at + 1];
      if (seen.add(next, 0) !== proof.states) moves = true;
    }
    if (!moves || ownClaims.length > 0) judge(state, moves ? ownClaims : claims);
  }
  for (const claim of claims) claim.assertPure();
  return unreachedIn(steps.tracked.machine, steps.taken, steps.controlSnapshots);
}
