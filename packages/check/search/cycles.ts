import { StateSet } from '../collections/state-set.js';
import { actionsOf, pendingActions } from '../properties/fairness.js';
import type { Model, StateSpace } from '../model/model.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import { sameState, shortestPath, type Path } from './paths.js';

/**
 * Whether a run can stay in a strongly connected component for ever, be weakly fair, and keep
 * breaking a liveness property. If so, returns the component's states.
 *
 * A run may tour the whole component, so it is fair unless some action is pending in every state
 * and taken on no edge inside.
 */
export function* fairCycleComponent(
  model: Model,
  space: StateSpace,
  layer: StateSet,
  members: Int32Array,
): Coroutine<StateSet | undefined> {
  const state = new Int32Array(model.width);
  if (!members.some((index) => model.properties.unmet(layer.read(index, state)))) return undefined;
  const inside = new Set(members);
  let neglected = pendingActions(model, layer.read(members[0], state));
  for (let nth = 0; nth < members.length && neglected.length > 0; nth++) {
    if (nth % SLICE === SLICE - 1) yield;
    const pending = pendingActions(model, layer.read(members[nth], state));
    const successors = space.expand(state, 0);
    const taken: number[] = [];
    for (let move = 0; move < successors.count && !successors.isFault(move); move++) {
      if (inside.has(layer.indexOf(successors.states, move * model.width)))
        taken.push(...actionsOf(model, state, move));
    }
    neglected = neglected.filter((action) => pending.includes(action) && !taken.includes(action));
  }
  if (neglected.length > 0) return undefined;
  const component = new StateSet(model.width, model.budget);
  for (const index of members) component.add(layer.read(index, state), 0);
  return component;
}

/** A fair cycle through `start`, within such a component. */
export function* fairCycle(model: Model, component: StateSet, start: Int32Array): Coroutine<Path> {
  const within = (states: Int32Array, at: number): boolean => component.indexOf(states, at) >= 0;
  const cycle: Path = { states: [start], moves: [] };
  // An action that is not pending at the start needs no turn, since the cycle returns there.
  const owed = new Set(pendingActions(model, start));
  const take = (move: number): void => {
    const here = cycle.states.at(-1)!;
    const next = model.expand(here).state(move).slice();
    for (const action of actionsOf(model, here, move)) owed.delete(action);
    const pending = pendingActions(model, next);
    for (const action of owed) if (!pending.includes(action)) owed.delete(action);
    cycle.states.push(next);
    cycle.moves.push(move);
  };
  const walk = function* (goal: (state: Int32Array) => boolean): Coroutine<void> {
    (yield* shortestPath(model, [cycle.states.at(-1)!], goal, { within }))!.moves.forEach(take);
  };
  const moveTaking = (action: number, state: Int32Array): number => {
    const successors = model.expand(state);
    const { count, states } = successors;
    for (let move = 0; move < count && !successors.isFault(move); move++) {
      if (within(states, move * model.width) && actionsOf(model, state, move).includes(action))
        return move;
    }
    return -1;
  };
  for (const action of owed) {
    yield* walk(
      (state) => moveTaking(action, state) >= 0 || !pendingActions(model, state).includes(action),
    );
    if (owed.has(action)) take(moveTaking(action, cycle.states.at(-1)!));
  }
  yield* walk((state) => sameState(state, start));
  return cycle;
}
