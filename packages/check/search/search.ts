import { LayerGraph } from '../collections/graph.js';
import type { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { OUT_OF_BOUNDS, type Successors } from '../model/successors.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import { fairCycleComponent } from './cycles.js';
import { Layers, type Layer } from './layers.js';

/** May finish a search in another way. It is asked before each level, which has so many states. */
export interface Relief {
  wantsTo(search: Search, level: number): boolean;
  finish(search: Search, layers: Layers): Coroutine<void>;
}

/**
 * Visits every reachable state once, layer by layer, and notes which kinds of violation exist. It
 * keeps no paths and forgets each finished layer, so its tables stay small. Within a layer it goes
 * breadth first, and a level is the states that are equally far from where the layer is entered.
 */
export class Search {
  states = 0;
  transitions = 0;
  /** Some state breaks a safety property. */
  unsafe = false;
  /** Some terminal state breaks a liveness property. */
  deadlock = false;
  /** States among which a fair run can circle and break a liveness property. */
  fairCycle: StateSet | undefined;
  /** Every state has been visited. */
  finished = false;
  private readonly layers: Layers;
  private readonly state: Int32Array;
  private graph: LayerGraph | undefined;

  /** A search for `cycles` needs a space that keeps every move. */
  constructor(
    private readonly model: Model,
    private readonly space: StateSpace,
    cycles: boolean,
  ) {
    this.layers = new Layers(model.width, model.budget);
    this.state = new Int32Array(model.width);
    if (cycles) this.graph = new LayerGraph(model.budget);
  }

  *run(relief?: Relief): Coroutine<void> {
    const { layers } = this;
    for (const { state, progress } of this.model.initialStates()) {
      if (progress !== OUT_OF_BOUNDS && layers.at(progress).reach(state, 0, 0) % SLICE === 0) yield;
    }
    for (let layer, sliceEnd = SLICE; (layer = layers.advance());) {
      for (let done = 0, levelEnd = 0; done < layer.states.size;) {
        if (done === levelEnd) {
          levelEnd = layer.states.size;
          if (relief?.wantsTo(this, levelEnd - done)) {
            // The relief visits the whole of this layer.
            this.states -= done;
            return yield* relief.finish(this, layers);
          }
        }
        done = this.visit(layer, done, Math.min(levelEnd, done + sliceEnd - this.states));
        if (this.isDecided) return;
        if (this.states < sliceEnd) continue;
        sliceEnd += SLICE;
        yield;
      }
      if (this.graph) yield* this.findFairCycle(this.graph, layer.states);
    }
    this.finished = true;
  }

  /** A safety violation comes first, so a liveness one decides only where there can be none. */
  get isDecided(): boolean {
    return this.unsafe || (this.deadlock && this.model.properties.safety.length === 0);
  }

  /** Judges a state, and gives its successors unless it is unsafe. */
  examine(state: Int32Array, asleep: number): Successors | undefined {
    const { space } = this;
    const { properties, budget } = this.model;
    if (this.states >= budget.limits.states) throw budget.tooManyStates();
    this.states++;
    if ((this.unsafe = space.isUnsafe(state))) return undefined;
    if (properties.unwitnessed.length > 0) properties.witness(state);
    const successors = space.expand(state, asleep);
    if (properties.liveness.length > 0) this.deadlock ||= space.hasTerminal(state, this.isUnmet);
    this.transitions += successors.count;
    return successors;
  }

  /** Expands a range of a layer's states, and returns where it has stopped. */
  private visit(layer: Layer, first: number, end: number): number {
    const { layers, state, graph } = this;
    for (let index = first; index < end; index++) {
      const successors = this.examine(layer.states.read(index, state), layer.sleeps.values[index]);
      if (!successors) return index;
      const { count, states, width } = successors;
      for (let move = 0; move < count; move++) {
        const delta = successors.progress(move);
        if (delta === OUT_OF_BOUNDS) continue;
        const home = delta === 0 ? layer : layers.at(layer.progress + delta);
        const target = home.reach(states, move * width, successors.asleep(move));
        if (graph && delta === 0 && !successors.isFault(move)) graph.addEdge(target);
      }
      if (graph) graph.endState();
    }
    return end;
  }

  private readonly isUnmet = (state: Int32Array): boolean =>
    this.model.properties.unmet(state) !== undefined;

  private *findFairCycle(graph: LayerGraph, states: StateSet): Coroutine<void> {
    for (const members of this.deadlock ? [] : graph.cyclicComponents()) {
      this.fairCycle = yield* fairCycleComponent(this.model, this.space, states, members);
      if (this.fairCycle) break;
    }
    graph.clear();
    if (this.deadlock || this.fairCycle) this.graph = undefined;
  }
}
