/** Walks a graph whose states are kept in decision diagrams, a whole set at a time. */
import type { Coroutine } from '../time-slicing.js';
import { NOTHING, type Change, type Diagram, type Diagrams, type Relation } from './diagrams.js';
import type { Move, Moves } from './moves.js';

/** With this, the proof and the timed search get about equal shares of the time. */
const WORK_PER_SLICE = 150_000;

export interface Edge {
  readonly move: Move;
  readonly relation: Relation;
  /** Keeps the states in which the move can be made, and changes nothing. */
  readonly guard: Relation;
}

const guardOf = (change: Change | undefined): Change | undefined =>
  change && ((value) => (change(value).length > 0 ? [value] : []));

export class SymbolicGraph {
  edges: readonly Edge[] = [];
  private sliceEnd = WORK_PER_SLICE;

  constructor(readonly diagrams: Diagrams) {}

  /** Must follow any learning, since the images of the old relations are cached. */
  update(moves: Moves): void {
    const { diagrams } = this;
    this.edges = [...moves.all.values()].map((move) => ({
      move,
      relation: diagrams.relation(move.changes),
      guard: diagrams.relation(move.changes.map(guardOf)),
    }));
  }

  /** The states that one of the edges leads to. */
  *successors(states: Diagram, edges: readonly Edge[]): Coroutine<Diagram> {
    const { diagrams } = this;
    let all = NOTHING;
    for (const { relation } of edges) {
      all = diagrams.union(all, diagrams.image(states, relation));
      yield* this.pause();
    }
    return all;
  }

  /** Those of the states in which none of the edges can be taken. */
  *disabled(states: Diagram, edges: readonly Edge[]): Coroutine<Diagram> {
    const { diagrams } = this;
    for (const { guard } of edges) {
      states = diagrams.difference(states, diagrams.image(states, guard));
      yield* this.pause();
    }
    return states;
  }

  /** All that the edges lead to in any number of steps, on paths that stay `within` a set. */
  *reachable(states: Diagram, edges: readonly Edge[], within?: Diagram): Coroutine<Diagram> {
    const { diagrams } = this;
    for (let before = NOTHING; before !== states && states !== within;) {
      before = states;
      for (const { relation } of edges) {
        const next = diagrams.image(states, relation);
        states = diagrams.union(
          states,
          within === undefined ? next : diagrams.intersection(next, within),
        );
        yield* this.pause();
      }
    }
    return states;
  }

  /** Yields once for each slice of work, so that other searches get their share of the time. */
  *pause(): Coroutine<void> {
    for (; this.diagrams.work >= this.sliceEnd; this.sliceEnd += WORK_PER_SLICE) yield;
  }
}
