import { EventQueue, type ScheduledEvent } from '../../sim/engine/event-queue.js';
import { LayerGraph } from '../collections/graph.js';
import { IntList } from '../collections/int-list.js';
import { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import { fairCycleComponent } from './cycles.js';

/** The states of equal progress, each with its sleep set. Their progress is its `time`. */
interface Layer extends ScheduledEvent {
  readonly states: StateSet;
  readonly sleeps: IntList;
}

/**
 * Visits every reachable state once, layer by layer, and notes which kinds of violation exist. It
 * keeps no paths and forgets each finished layer, so its tables stay small.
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
  /** The layers that have states and are not finished, by their progress. */
  private readonly layers = new Map<number, Layer>();
  private readonly waiting = new EventQueue<Layer>();
  private readonly spares: Layer[] = [];
  private readonly state: Int32Array;
  private graph: LayerGraph | undefined;

  /** A search for `cycles` needs a space that keeps every move. */
  constructor(
    private readonly model: Model,
    private readonly space: StateSpace,
    cycles: boolean,
  ) {
    this.state = new Int32Array(model.width);
    if (cycles) this.graph = new LayerGraph(model.budget);
  }

  *run(): Coroutine<void> {
    for (const { state, progress } of this.model.initialStates()) {
      if (progress !== OUT_OF_BOUNDS && this.reach(this.layer(progress), state, 0, 0) % SLICE === 0)
        yield;
    }
    for (let layer; (layer = this.waiting.first());) {
      const progress = layer.time;
      this.waiting.removeFirst();
      for (let done = 0; done < layer.states.size;) {
        done = this.visit(layer, progress, done);
        if (this.isDecided()) return;
        yield;
      }
      if (this.graph) yield* this.findFairCycle(this.graph, layer.states);
      this.layers.delete(progress);
      layer.states.clear();
      layer.sleeps.clear();
      this.spares.push(layer);
    }
    this.finished = true;
  }

  /** A safety violation comes first, so a liveness one decides only where there can be none. */
  private isDecided(): boolean {
    return this.unsafe || (this.deadlock && this.model.properties.safety.length === 0);
  }

  /** Expands a slice of a layer's states, and returns where the next slice begins. */
  private visit(layer: Layer, progress: number, first: number): number {
    const { model, space, state, graph } = this;
    const { properties, width } = model;
    const last = first + Math.min(SLICE, model.budget.limits.states - this.states);
    if (last === first) throw model.budget.tooManyStates();
    const hasLiveness = properties.liveness.length > 0;
    let index = first;
    for (; index < last && index < layer.states.size; index++) {
      this.states++;
      layer.states.read(index, state);
      if (space.isUnsafe(state)) {
        this.unsafe = true;
        break;
      }
      if (properties.unwitnessed.length > 0) properties.witness(state);
      const successors = space.expand(state, layer.sleeps.values[index]);
      const { count, states } = successors;
      if (hasLiveness && !this.deadlock) this.deadlock = space.hasTerminal(state, this.isUnmet);
      for (let move = 0; move < count; move++) {
        const delta = successors.progress(move);
        if (delta === OUT_OF_BOUNDS) continue;
        const home = delta === 0 ? layer : this.layer(progress + delta);
        const target = this.reach(home, states, move * width, successors.asleep(move));
        if (graph && delta === 0 && !successors.isFault(move)) graph.addEdge(target);
      }
      if (graph) graph.endState();
      this.transitions += count;
    }
    return index;
  }

  private readonly isUnmet = (state: Int32Array): boolean =>
    this.model.properties.unmet(state) !== undefined;

  private reach(layer: Layer, states: Int32Array, at: number, asleep: number): number {
    const index = layer.states.add(states, at);
    if (index === layer.sleeps.length) layer.sleeps.push(asleep);
    return index;
  }

  private *findFairCycle(graph: LayerGraph, states: StateSet): Coroutine<void> {
    for (const members of this.deadlock ? [] : graph.cyclicComponents()) {
      this.fairCycle = yield* fairCycleComponent(this.model, this.space, states, members);
      if (this.fairCycle) break;
    }
    graph.clear();
    if (this.deadlock || this.fairCycle) this.graph = undefined;
  }

  private layer(progress: number): Layer {
    return this.layers.get(progress) ?? this.openLayer(progress);
  }

  private openLayer(progress: number): Layer {
    const { width, budget } = this.model;
    const layer = this.spares.pop() ?? {
      states: new StateSet(width, budget),
      sleeps: new IntList(budget),
      time: 0,
      tieBreak: 0,
      removed: false,
    };
    layer.time = progress;
    this.layers.set(progress, layer);
    this.waiting.add(layer);
    return layer;
  }
}
