/** Finds the cycles in which a fair run can stay for ever, and keep breaking a liveness property. */
import { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { CycleGraph } from '../properties/cycle-graph.js';
import type { Goal } from '../properties/properties.js';
import { SLICE, type Coroutine } from '../time-slicing.js';
import type { Path } from './paths.js';

/** A cycle that is shown takes so many of the outcomes of each of its draws. */
const OUTCOMES_SHOWN_MAX = 8;

/** The states of a fair component in which its goal is unmet. */
class CycleEntries extends StateSet {
  readonly component: StateSet;

  constructor(
    { width, budget }: Model,
    readonly goal: Goal,
  ) {
    super(width, budget);
    this.component = new StateSet(width, budget);
  }
}

const graphs = new WeakMap<Model, CycleGraph>();
const graphOf = (model: Model): CycleGraph =>
  graphs.get(model) ?? graphs.set(model, new CycleGraph(model)).get(model)!;

/** If there is such a cycle among the `members` of a layer, returns the states where it may begin. */
export function* fairCycleComponent(
  model: Model,
  space: StateSpace,
  layer: StateSet,
  members: Int32Array,
): Coroutine<StateSet | undefined> {
  const state = new Int32Array(model.width);
  const goals = model.properties.goals.filter(({ isUnmet }) =>
    members.some((index) => isUnmet(layer.read(index, state))),
  );
  if (goals.length === 0) return undefined;
  const graph = graphOf(model);
  yield* graph.fill(space, layer, members);
  const nodes = members.map((_, node) => node);
  for (const goal of goals) {
    const part = yield* fairPart(graph, nodes, goal);
    if (!part) continue;
    const entries = new CycleEntries(model, goal);
    for (const node of part) {
      entries.component.add(graph.stateOf(node), 0);
      if (goal.isUnmet(graph.stateOf(node))) entries.add(graph.stateOf(node), 0);
    }
    return entries;
  }
  return undefined;
}

/** A draw that can leave a component is no edge of it, so each is split until it stays whole. */
function* fairPart(graph: CycleGraph, nodes: Int32Array, goal: Goal): Coroutine<Int32Array | void> {
  const isUnmet = (node: number): boolean => goal.isUnmet(graph.stateOf(node));
  graph.takesRequests = goal.recurs;
  const parts = [goal.recurs ? nodes.filter(isUnmet) : nodes];
  for (let part; (part = parts.pop());) {
    if (!part.some(isUnmet)) continue;
    graph.restrictTo(part);
    const components = yield* graph.components();
    if (components[0]?.length !== part.length) for (const each of components) parts.push(each);
    else if (yield* isFair(graph, part)) return part;
  }
}

/** A run may tour a whole component, so it is fair unless an action is always pending and never taken. */
function* isFair(graph: CycleGraph, part: Int32Array): Coroutine<boolean> {
  const neglected = new Set(graph.pendingAt(part[0]));
  for (let nth = 0; nth < part.length && neglected.size > 0; nth++) {
    if (nth % SLICE === SLICE - 1) yield;
    const pending = graph.pendingAt(part[nth]);
    for (const action of neglected) if (!pending.includes(action)) neglected.delete(action);
    for (const edge of graph.edgesFrom(part[nth]))
      for (const action of graph.actionsOf(edge)) neglected.delete(action);
  }
  return neglected.size === 0;
}

/** A fair cycle through `start`, which is one of the states that `fairCycleComponent` gave. */
export function* fairCycle(model: Model, entries: StateSet, start: Int32Array): Coroutine<Path> {
  const { component, goal } = entries as CycleEntries;
  const graph = graphOf(model);
  const nodes = Int32Array.from({ length: component.size }, (_, node) => node);
  yield* graph.fill(model, component, nodes);
  graph.takesRequests = goal.recurs;
  graph.restrictTo(nodes);
  const home = component.indexOf(start);
  const tour = new Tour(graph, home);
  do {
    for (const action of tour.owed) yield* tour.settle(action);
    if (tour.path.moves.length === 0) tour.take(graph.edgesFrom(home)[0]);
    yield* tour.walkTo((node) => node === home);
  } while (tour.owed.size > 0);
  return tour.path;
}

/** A path through a component, with the actions that it must still take or see disabled. */
class Tour {
  readonly path: Path;
  readonly owed: Set<number>;
  /** The outcomes of draws that it owes or has taken. Only taking one settles it. */
  private readonly outcomes = new Set<number>();

  constructor(
    private readonly graph: CycleGraph,
    private here: number,
  ) {
    this.path = { states: [graph.stateOf(here).slice()], moves: [] };
    // An action that is not pending at the start needs no turn, since the cycle returns there.
    this.owed = new Set(graph.pendingAt(here));
  }

  *settle(action: number): Coroutine<void> {
    const { graph } = this;
    const edgeAt = (node: number): number | undefined =>
      graph.edgesFrom(node).find((edge) => graph.actionsOf(edge).includes(action));
    yield* this.walkTo((node) => edgeAt(node) !== undefined || this.isExcused(action, node));
    if (this.owed.has(action)) this.take(edgeAt(this.here)!);
  }

  take(edge: number): void {
    const { graph, owed, outcomes, here } = this;
    const siblings = graph.edgesFrom(here).filter((other) => graph.areOfOneDraw(edge, other));
    for (const other of siblings.slice(0, OUTCOMES_SHOWN_MAX)) {
      const outcome = graph.actionsOf(other)[0];
      if (!outcomes.has(outcome)) owed.add(outcome);
      outcomes.add(outcome);
    }
    this.here = graph.targetOf(edge);
    this.path.moves.push(graph.moveOf(here, edge));
    this.path.states.push(graph.stateOf(this.here).slice());
    for (const action of graph.actionsOf(edge)) owed.delete(action);
    for (const action of owed) if (this.isExcused(action, this.here)) owed.delete(action);
  }

  /** By a shortest way. */
  *walkTo(isGoal: (node: number) => boolean): Coroutine<void> {
    const { graph } = this;
    const cameBy = new Map<number, [node: number, edge: number] | undefined>();
    for (const node of cameBy.set(this.here, undefined).keys()) {
      if (isGoal(node)) {
        const edges: number[] = [];
        for (let step = cameBy.get(node); step; step = cameBy.get(step[0])) edges.push(step[1]);
        return edges.reverse().forEach((edge) => this.take(edge));
      }
      for (const edge of graph.edgesFrom(node))
        if (!cameBy.has(graph.targetOf(edge))) cameBy.set(graph.targetOf(edge), [node, edge]);
      if (cameBy.size % SLICE === 0) yield;
    }
  }

  private isExcused(action: number, node: number): boolean {
    return !this.outcomes.has(action) && !this.graph.pendingAt(node).includes(action);
  }
}
