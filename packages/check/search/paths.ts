import { MachineError } from '../../core/index.js';
import { IntList } from '../collections/int-list.js';
import { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import { type Coroutine } from '../time-slicing.js';

/** `moves[i]` is the index, among the successors of `states[i]`, of the move to `states[i + 1]`. */
export interface Path {
  states: Int32Array[];
  moves: number[];
  /** What gives those successors, if not the model itself. */
  space?: Pick<StateSpace, 'expand'>;
}

/** A machine failed in a move from the end of `path`. */
export class FailureOnPath extends Error {
  constructor(
    readonly failure: MachineError,
    readonly path: Path,
  ) {
    super(failure.message);
  }
}

export interface PathOptions {
  /** A reduction that keeps every move and every shortest path. By default, the model itself. */
  space?: Pick<StateSpace, 'expand'>;
  /** Gives up, with no path, after so many states or so many moves. */
  statesMax?: number;
  movesMax?: number;
  /** Counts the states found, and notes whether it gave up. */
  tally?: { states: number; gaveUp?: boolean };
}

/** Breadth-first search for a path with the fewest moves. */
export function* shortestPath(
  model: Model,
  starts: Iterable<Int32Array>,
  isGoal: (state: Int32Array) => boolean,
  {
    space = model,
    statesMax = Infinity,
    movesMax = Infinity,
    tally = { states: 0 },
  }: PathOptions = {},
): Coroutine<Path | undefined> {
  const { width, budget } = model;
  const seen = new StateSet(width, budget);
  const parents = new IntList(budget);
  const state = new Int32Array(width);
  const reach = (states: Int32Array, at: number, parent: number): void => {
    if (seen.add(states, at) === parents.length) parents.push(parent);
  };
  for (const start of starts) {
    reach(start, 0, -1);
    if ((tally.gaveUp = seen.size > statesMax)) return undefined;
    if (budget.spend(width)) yield;
  }
  for (let index = 0, moves = 0, work = 0; index < seen.size; index++) {
    if ((tally.gaveUp = index >= statesMax || moves >= movesMax)) return undefined;
    if (index >= budget.limits.states) throw budget.tooManyStates();
    if (budget.spend(work)) yield;
    tally.states = index + 1;
    try {
      if (isGoal(seen.read(index, state))) return pathTo(model, seen, parents.values, index);
      const successors = space.expand(state, 0);
      moves += successors.count;
      work = 1 + 2 * successors.count * model.moveWork;
      for (let move = 0; move < successors.count; move++) {
        if (successors.progress(move) !== OUT_OF_BOUNDS)
          reach(successors.states, move * width, index);
      }
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      throw new FailureOnPath(error, pathTo(model, seen, parents.values, index));
    }
  }
  return undefined;
}

export const sameState = (a: Int32Array, b: Int32Array): boolean =>
  a.every((word, index) => word === b[index]);

function pathTo(model: Model, seen: StateSet, parents: Int32Array, goal: number): Path {
  const states: Int32Array[] = [];
  for (let index = goal; index >= 0; index = parents[index])
    states.push(seen.read(index, new Int32Array(model.width)));
  return pathThrough(states.reverse(), model);
}

/** Each state must be a successor of the one before it. */
export function pathThrough(states: Int32Array[], space: Pick<StateSpace, 'expand'>): Path {
  const moves = states.slice(1).map((after, nth) => {
    const successors = space.expand(states[nth], 0);
    let move = 0;
    while (move < successors.count && !sameState(successors.state(move), after)) move++;
    return move;
  });
  return { states, moves, space };
}
