import type { Model } from './model.js';
import type { Label } from './moves.js';
import { shortestPath, type Task } from './paths.js';
import { StateSet } from './state-set.js';

/**
 * Whether a run can stay in a strongly connected component for ever, be weakly fair, and keep
 * breaking a liveness property. If so, returns the component's states.
 *
 * A run may tour the whole component, so it is fair unless some action is possible in every state
 * and taken on no edge inside.
 */
export function* starvingComponent(
  model: Model,
  stage: StateSet,
  members: Int32Array,
): Task<StateSet | undefined> {
  const state = new Int32Array(model.width);
  if (!members.some((index) => model.verdicts.unmet(stage.read(index, state)))) return undefined;
  const inside = new Set(members);
  let neglected: number[] | undefined;
  for (const [nth, index] of members.entries()) {
    if (nth % 1024 === 1023) yield;
    const successors = model.expand(stage.read(index, state));
    const leaving: number[] = [];
    const staying: number[] = [];
    for (let move = 0; move < successors.count && !successors.isFault(move); move++) {
      const stays = inside.has(stage.indexOf(successors.states, move * model.width));
      (stays ? staying : leaving).push(successors.action(move));
    }
    neglected = (neglected ?? leaving).filter((a) => leaving.includes(a) && !staying.includes(a));
    if (neglected.length === 0) break;
  }
  if (neglected?.length) return undefined;
  const component = new StateSet(model.width, model.allowance);
  for (const index of members) component.add(stage.read(index, state), 0);
  return component;
}

/** A fair cycle through `start`, within a starving component. */
export function* fairCycle(model: Model, component: StateSet, start: Int32Array): Task<Label[]> {
  const within = (states: Int32Array, at: number): boolean => component.indexOf(states, at) >= 0;
  const cycle: Label[] = [];
  // Any action that is impossible at the start has had its due, since the cycle returns there.
  const owed = new Set(actionsOf(model, start));
  let here = start;
  const walk = function* (goal: (state: Int32Array) => boolean): Task<void> {
    const path = (yield* shortestPath(model, [here], goal, { within }))!;
    for (const label of path.labels) take((move) => sameLabel(model.successors.label(move), label));
  };
  const moveInside = (wanted: (move: number) => boolean, state = here): number => {
    const successors = model.expand(state);
    for (let move = 0; move < successors.count; move++) {
      if (wanted(move) && within(successors.states, move * model.width)) return move;
    }
    return -1;
  };
  const take = (wanted: (move: number) => boolean): void => {
    const move = moveInside(wanted);
    cycle.push(model.successors.label(move));
    owed.delete(model.successors.action(move));
    here = model.successors.state(move).slice();
    const possible = actionsOf(model, here);
    for (const action of owed) if (!possible.includes(action)) owed.delete(action);
  };
  for (const action of owed) {
    const isIt = (move: number): boolean => model.successors.action(move) === action;
    yield* walk(
      (state) => moveInside(isIt, state) >= 0 || !actionsOf(model, state).includes(action),
    );
    if (owed.has(action)) take(isIt);
  }
  yield* walk((state) => state.every((word, index) => word === start[index]));
  return cycle;
}

function actionsOf(model: Model, state: Int32Array): number[] {
  const successors = model.expand(state);
  const moves = Array.from({ length: successors.count }, (_, move) => move);
  return moves.filter((move) => !successors.isFault(move)).map((move) => successors.action(move));
}

const sameLabel = (a: Label, b: Label): boolean =>
  a.kind === b.kind && a.site === b.site && a.detail === b.detail;
