import { LayerGraph } from '../collections/graph.js';
import { IntList } from '../collections/int-list.js';
import type { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { KIND } from '../model/successors.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import { actionsOf, pendingActions } from './fairness.js';

/** The fields of an edge. A state's edges are its first moves, in their order. */
const TARGET = 0;
const KIND_OF = 1;
const PROCESS = 2;
const ACTIONS_END = 3;
const EDGE_WORDS = 4;

const OUTSIDE = -1;

/** The moves among some states, which it numbers from 0. One graph is filled again and again. */
export class CycleGraph {
  /** A cycle may have requests and outside events in it. */
  takesRequests = false;
  private readonly edgeEnds: IntList;
  private readonly edges: IntList;
  private readonly actions: IntList;
  /** For each state, its place in the current part plus 1, or else 0. */
  private readonly places: IntList;
  private part: Int32Array = new Int32Array(0);
  private readonly subgraph: LayerGraph;
  private readonly vector: Int32Array;
  private layer!: StateSet;
  private members!: Int32Array;

  constructor(private readonly model: Model) {
    const { budget, width } = model;
    this.edgeEnds = new IntList(budget);
    this.edges = new IntList(budget);
    this.actions = new IntList(budget);
    this.places = new IntList(budget);
    this.subgraph = new LayerGraph(budget);
    this.vector = new Int32Array(width);
  }

  /** `members` are indexes into `layer`. */
  *fill(space: StateSpace, layer: StateSet, members: Int32Array): Coroutine<void> {
    const { model, edgeEnds, edges, actions, places } = this;
    const numbers = new Map<number, number>();
    members.forEach((index, node) => numbers.set(index, node));
    [this.layer, this.members, this.part] = [layer, members, new Int32Array(0)];
    edgeEnds.length = edges.length = actions.length = places.length = 0;
    for (let node = 0; node < members.length; node++) {
      if (node % SLICE === SLICE - 1) yield;
      const state = this.stateOf(node);
      const successors = space.expand(state, 0);
      for (let move = 0; move < successors.count && successors.kind(move) <= KIND.outside; move++) {
        const target = numbers.get(layer.indexOf(successors.states, move * model.width));
        if (target !== undefined)
          for (const action of actionsOf(model, state, move)) actions.push(action);
        edges.push(target ?? OUTSIDE);
        edges.push(successors.kind(move));
        edges.push(successors.process(move));
        edges.push(actions.length);
      }
      edgeEnds.push(edges.length / EDGE_WORDS);
      places.push(0);
    }
  }

  /** The next call overwrites it. */
  stateOf(node: number): Int32Array {
    return this.layer.read(this.members[node], this.vector);
  }

  pendingAt(node: number): number[] {
    return pendingActions(this.model, this.stateOf(node));
  }

  /** From now on, only these states count. */
  restrictTo(part: Int32Array): void {
    const { values } = this.places;
    for (const node of this.part) values[node] = 0;
    (this.part = part).forEach((node, place) => (values[node] = place + 1));
  }

  /**
   * The edges that a run can take again and again without leaving the part. Draws are fair, so a draw
   * is one of them only if all its outcomes are.
   */
  edgesFrom(node: number): number[] {
    const staying: number[] = [];
    const end = this.edgeEnds.values[node];
    for (let edge = this.firstEdge(node); edge < end;) {
      const kind = this.field(edge, KIND_OF);
      const before = staying.length;
      const first = edge;
      do if (this.isInPart(this.targetOf(edge))) staying.push(edge);
      while (++edge < end && kind === KIND.draw && this.areOfOneDraw(first, edge));
      const leaves = staying.length - before < edge - first;
      if (leaves || (kind === KIND.outside && !this.takesRequests)) staying.length = before;
    }
    return staying;
  }

  /** The strongly connected components of the part that have a cycle. */
  *components(): Coroutine<Int32Array[]> {
    const { subgraph, part, places } = this;
    subgraph.clear();
    for (let place = 0; place < part.length; place++) {
      if (place % SLICE === SLICE - 1) yield;
      for (const edge of this.edgesFrom(part[place]))
        subgraph.addEdge(places.values[this.targetOf(edge)] - 1);
      subgraph.endState();
    }
    return Array.from(subgraph.cyclicComponents(), (found) => found.map((place) => part[place]));
  }

  targetOf(edge: number): number {
    return this.field(edge, TARGET);
  }

  moveOf(node: number, edge: number): number {
    return edge - this.firstEdge(node);
  }

  actionsOf(edge: number): Int32Array {
    const first = edge > 0 ? this.field(edge - 1, ACTIONS_END) : 0;
    return this.actions.values.subarray(first, this.field(edge, ACTIONS_END));
  }

  /** Both edges must leave the same state. */
  areOfOneDraw(a: number, b: number): boolean {
    return (
      this.field(a, KIND_OF) === KIND.draw &&
      this.field(b, KIND_OF) === KIND.draw &&
      this.field(a, PROCESS) === this.field(b, PROCESS)
    );
  }

  private isInPart(node: number): boolean {
    return node !== OUTSIDE && this.places.values[node] > 0;
  }

  private firstEdge(node: number): number {
    return node > 0 ? this.edgeEnds.values[node - 1] : 0;
  }

  private field(edge: number, field: number): number {
    return this.edges.values[edge * EDGE_WORDS + field];
  }
}
