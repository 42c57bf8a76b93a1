/**
 * Message sets. A channel that forgets the order and the number of its messages has all the runs of a
 * real one and more, and far fewer states. Those are kept in decision diagrams, which share their
 * common parts. If none of these runs goes wrong, no real one does. If one does, that proves nothing.
 */
import type { Model } from '../model/model.js';
import { KIND } from '../model/successors.js';
import type { Coverage } from '../search/exploration.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import { Diagrams, NOTHING, type Diagram } from './diagrams.js';
import { fairStates } from './fair-states.js';
import { SymbolicGraph } from './graph.js';
import { Layout } from './layout.js';
import { Moves } from './moves.js';

/** Tries to prove every `always` and `eventually` of a model that has timers but no clocks. */
export class MessageSetProof {
  private readonly diagrams: Diagrams;
  private readonly layout: Layout;
  private readonly moves: Moves;
  private readonly graph: SymbolicGraph;

  constructor(private readonly model: Model) {
    this.diagrams = new Diagrams(model.budget);
    this.layout = new Layout(model);
    this.moves = new Moves(model, this.layout);
    this.graph = new SymbolicGraph(this.diagrams);
  }

  *run(cycles: boolean): Coroutine<Coverage | undefined> {
    const { model, diagrams, graph } = this;
    const states = yield* this.safeStates();
    if (states === undefined) return undefined;
    if (model.properties.liveness.length > 0) {
      const edges = graph.edges.filter(({ move }) => move.kind !== KIND.crash);
      const isMet = (state: Int32Array): boolean => !model.properties.unmet(state);
      const meetAll = (ends: Diagram): Coroutine<boolean> => this.every(this.worldsOf(ends), isMet);
      if (!(yield* meetAll(yield* graph.disabled(states, edges)))) return undefined;
      if (cycles && !(yield* meetAll(yield* fairStates(graph, states, edges)))) return undefined;
    }
    let transitions = 0;
    for (const { relation } of graph.edges) transitions += diagrams.count(states, relation.changes);
    const search = { states: diagrams.count(states), transitions, finished: true };
    return { model, search, used: ['message-sets'], threads: 1 };
  }

  /** All the reachable states, if they are safe. Each round makes the moves that the last one has shown. */
  private *safeStates(): Coroutine<Diagram | undefined> {
    const { model, diagrams, graph, moves } = this;
    const isSafe = (state: Int32Array): boolean => !model.isUnsafe(state);
    let states = NOTHING;
    for (const { state } of model.initialStates()) {
      states = diagrams.union(states, diagrams.of(this.layout.vectorOf(state)));
      yield* graph.pause();
    }
    for (let judged = NOTHING; ;) {
      const worlds = this.worldsOf(states);
      if (!(yield* this.every(diagrams.difference(worlds, judged), isSafe))) return undefined;
      judged = worlds;
      const { version } = moves;
      yield* this.learn(states);
      if (moves.version === version) return states;
      graph.update(moves);
      states = yield* graph.reachable(states, graph.edges);
      if (diagrams.count(states) > model.budget.limits.states) return undefined;
    }
  }

  private *learn(states: Diagram): Coroutine<void> {
    const { diagrams, layout, moves } = this;
    for (const process of this.model.processes) {
      const own = layout.levelOf(process.index);
      for (const vector of diagrams.vectors(this.project(states, [own])))
        moves.learnOwn(process, process.states[vector[own]]);
      for (const peer of layout.peersOf(process.index)) {
        const link = layout.levelOf(process.index, peer);
        for (const vector of diagrams.vectors(this.project(states, [own, link])))
          moves.learnFrom(process, process.states[vector[own]], peer, vector[link]);
        yield;
      }
    }
  }

  /** Whether the properties pass a test in each of the worlds, without looking at the messages. */
  private *every(worlds: Diagram, passes: (state: Int32Array) => boolean): Coroutine<boolean> {
    const { diagrams, layout, model } = this;
    let count = 0;
    for (const vector of diagrams.vectors(worlds)) {
      if (!passes(layout.stateOf(vector)) || model.properties.haveReadMessages) return false;
      if (++count % SLICE === 0) yield;
    }
    return true;
  }

  /** The states without their links. */
  private worldsOf(states: Diagram): Diagram {
    return this.project(states, this.layout.worldLevels);
  }

  private project(states: Diagram, levels: readonly number[]): Diagram {
    const { diagrams } = this;
    return diagrams.image(states, diagrams.relation(this.layout.projection(levels)));
  }
}
