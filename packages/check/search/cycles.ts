import type { Model } from '../model/model.js';
import type { Label } from '../model/successors.js';
import { shortestPath, type Task } from './paths.js';
import { StateSet } from '../collections/state-set.js';

/**
 * Whether a run can stay in a strongly connected component for ever, be weakly fair, and keep
 * breaking a liveness property. If so, returns the component's states.
 *
 * A run may tour the whole component, so it is fair unless some action is possible in every state
 * and taken on no edge inside. A draw is the second half of a step, so an action that it holds up
 * counts as possible.
 */
export function* starvingComponent(
  model: Model,
  stage: StateSet,
  members: Int32Array,
): Task<StateSet | undefined> {
  const state = new Int32Array(model.width);
  if (!members.some((index) => model.verdicts.unmet(stage.read(index, state)))) return undefined;
  const inside = new Set(members);
  let neglected: number[] = [];
  // The sites that were drawing in every state so far, and whose other actions are yet to be seen.
  let unseen: number[] | undefined;
  for (const [nth, index] of members.entries()) {
    if (nth % 1024 === 1023) yield;
    const successors = model.expand(stage.read(index, state));
    const leaving: number[] = [];
    const staying: number[] = [];
    for (let move = 0; move < successors.count && !successors.isFault(move); move++) {
      const stays = inside.has(stage.indexOf(successors.states, move * model.width));
      (stays ? staying : leaving).push(successors.action(move));
    }
    const drawing = successors.drawing();
    const heldUp = (action: number): boolean => drawing.includes(successors.siteOf(action));
    const isNew = (action: number): boolean =>
      !unseen || (unseen.includes(successors.siteOf(action)) && !heldUp(action));
    neglected = [...neglected, ...leaving.filter(isNew)].filter(
      (action) => (leaving.includes(action) || heldUp(action)) && !staying.includes(action),
    );
    unseen = drawing.filter((site) => unseen?.includes(site) ?? true);
    if (neglected.length + unseen.length === 0) break;
  }
  if (neglected.length > 0) return undefined;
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
  const unseen = new Set(model.expand(start).drawing());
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
    for (const action of owed) if (!isDue(model, here, action)) owed.delete(action);
    for (const site of unseen) {
      if (model.expand(here).drawing().includes(site)) continue;
      unseen.delete(site);
      for (const action of actionsOf(model, here)) {
        if (model.successors.siteOf(action) === site) owed.add(action);
      }
    }
  };
  for (const action of owed) {
    const isIt = (move: number): boolean => model.successors.action(move) === action;
    yield* walk((state) => moveInside(isIt, state) >= 0 || !isDue(model, state, action));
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

/** Whether an action is possible, or only held up by a draw. */
const isDue = (model: Model, state: Int32Array, action: number): boolean =>
  actionsOf(model, state).includes(action) ||
  model.successors.drawing().includes(model.successors.siteOf(action));

const sameLabel = (a: Label, b: Label): boolean =>
  a.kind === b.kind && a.site === b.site && a.detail === b.detail;
