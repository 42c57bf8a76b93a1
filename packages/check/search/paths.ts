import { MachineError } from '../../core/index.js';
import { canTick, tick } from '../model/environment.js';
import { IntList } from '../collections/int-list.js';
import type { Model } from '../model/model.js';
import { BEYOND, type Label } from '../model/successors.js';
import { StateSet } from '../collections/state-set.js';

/** Work that yields now and then, so that its caller can report progress or stop it. */
export type Task<Result> = Generator<void, Result>;

/** States between two yields. */
export const SLICE = 512;

export interface Path {
  start: Int32Array;
  labels: Label[];
  end: Int32Array;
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
  /** Keeps the search to some states. */
  within?(states: Int32Array, at: number): boolean;
  /** Gives up, with no path, after so many states. */
  statesMax?: number;
  /** Counts the states found. */
  tally?: { states: number };
}

/** Breadth-first search for a path with the fewest moves. Ticks are free. */
export function* shortestPath(
  model: Model,
  starts: Iterable<Int32Array>,
  isGoal: (state: Int32Array) => boolean,
  { within, statesMax = Infinity, tally = { states: 0 } }: PathOptions = {},
): Task<Path | undefined> {
  const { width, allowance } = model;
  const seen = new StateSet(width, allowance);
  const parents = new IntList(allowance);
  const state = new Int32Array(width);
  const later = new Int32Array(width);
  const reach = (states: Int32Array, at: number, parent: number): boolean => {
    if (within?.(states, at) === false || seen.add(states, at) < parents.length) return false;
    parents.push(parent);
    return true;
  };
  const reachAndWait = (states: Int32Array, at: number, parent: number): void => {
    if (!reach(states, at, parent) || !model.timed) return;
    seen.read(seen.size - 1, later);
    while (canTick(model, later) && (tick(model, later), reach(later, 0, seen.size - 1)));
  };
  for (const start of starts) {
    reachAndWait(start, 0, -1);
    if (seen.size > statesMax) return undefined;
    if (seen.size % SLICE === 0) yield;
  }
  for (let index = 0; index < seen.size && index < statesMax; index++) {
    if (index >= allowance.limits.states) throw allowance.tooManyStates();
    if (index % SLICE === 0) yield;
    tally.states = index + 1;
    try {
      if (isGoal(seen.read(index, state))) return pathTo(model, seen, parents.values, index);
      const successors = model.expand(state);
      for (let move = 0; move < successors.count; move++) {
        if (successors.advance(move) === BEYOND) continue;
        reachAndWait(successors.states, move * width, index);
      }
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      throw new FailureOnPath(error, pathTo(model, seen, parents.values, index));
    }
  }
  return undefined;
}

function pathTo(model: Model, seen: StateSet, parents: Int32Array, goal: number): Path {
  const { width } = model;
  const labels: Label[] = [];
  const start = new Int32Array(width);
  const end = seen.read(goal, new Int32Array(width));
  seen.read(goal, start);
  for (let index = goal; parents[index] >= 0; index = parents[index]) {
    const after = start.slice();
    seen.read(parents[index], start);
    labels.push(isTickBetween(model, start, after) ? TICK : labelBetween(model, start, after));
  }
  return { start, labels: labels.reverse(), end };
}

const TICK: Label = { kind: 'tick', site: 0, detail: 0 };

const same = (a: Int32Array, b: Int32Array): boolean => a.every((word, index) => word === b[index]);

/** Asked first because the earlier state may never have been expanded, and may fail if it is. */
function isTickBetween(model: Model, before: Int32Array, after: Int32Array): boolean {
  if (!canTick(model, before)) return false;
  const later = before.slice();
  tick(model, later);
  return same(later, after);
}

function labelBetween(model: Model, before: Int32Array, after: Int32Array): Label {
  const successors = model.expand(before);
  let move = 0;
  while (!same(successors.state(move), after)) move++;
  return successors.label(move);
}
