import { MachineError } from '../../core/index.js';
import { IntList } from '../collections/int-list.js';
import { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import { SLICE, type Coroutine } from '../time-slicing.js';

/** `moves[i]` is the index, among the successors of `states[i]`, of the move to `states[i + 1]`. */
export interface Path {
  states: Int32Array[];
  moves: number[];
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
  space?: StateSpace;
  /** Keeps the search to some states, and to the moves that fairness forces. */
  within?(states: Int32Array, at: number): boolean;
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
    within,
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
    if (within?.(states, at) !== false && seen.add(states, at) === parents.length)
      parents.push(parent);
  };
  for (const start of starts) {
    reach(start, 0, -1);
    if (seen.size > statesMax) return undefined;
    if (seen.size % SLICE === 0) yield;
  }
  for (let index = 0, moves = 0; index < seen.size; index++) {
    if ((tally.gaveUp = index >= statesMax || moves >= movesMax)) return undefined;
    if (index >= budget.limits.states) throw budget.tooManyStates();
    if (index % SLICE === 0) yield;
    tally.states = index + 1;
    try {
      if (isGoal(seen.read(index, state))) return pathTo(model, seen, parents.values, index);
      const successors = space.expand(state, 0);
      moves += successors.count;
      for (let move = 0; move < successors.count; move++) {
        if (within && successors.isFault(move)) break;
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
  states.reverse();
  const moves = states.slice(1).map((after, nth) => {
    const successors = model.expand(states[nth]);
    let move = 0;
    while (move < successors.count && !sameState(successors.state(move), after)) move++;
    return move;
  });
  return { states, moves };
}
