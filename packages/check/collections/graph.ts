import { IntList } from './int-list.js';
import type { ResourceBudget } from '../limits.js';

/** The edges among the states of one layer, recorded state by state. */
export class LayerGraph {
  /** Where each state's edges end in `targets`, after a leading 0. */
  private readonly ends: IntList;
  private readonly targets: IntList;
  /** Without an edge to an earlier state there can be no cycle. */
  private goesBack = false;
  private scratch = new Int32Array(0);

  constructor(private readonly budget: ResourceBudget) {
    this.ends = new IntList(budget);
    this.targets = new IntList(budget);
    this.clear();
  }

  clear(): void {
    this.ends.length = this.targets.length = 0;
    this.ends.push(0);
    this.goesBack = false;
  }

  addEdge(target: number): void {
    if (target < this.ends.length) this.goesBack = true;
    this.targets.push(target);
  }

  endState(): void {
    this.ends.push(this.targets.length);
  }

  /** The strongly connected components that contain a cycle, by Tarjan's algorithm. */
  *cyclicComponents(): Generator<Int32Array> {
    if (!this.goesBack) return;
    const count = this.ends.length - 1;
    if (this.scratch.length < 5 * count) {
      this.budget.chargeArrays(4 * (5 * count - this.scratch.length));
      this.scratch = new Int32Array(5 * count);
    }
    const tarjan = new Tarjan(this.ends.values, this.targets.values, this.scratch, count);
    for (let component; (component = tarjan.next());) yield component;
  }
}

const FINISHED = 0x7fffffff;

/** A depth-first search that stops at each cyclic component, and can go on from there. */
class Tarjan {
  /** 0 before a state is visited, then the order of its visit, then `FINISHED`. */
  private readonly order: Int32Array;
  private readonly stack: Int32Array;
  /** For each level of the search: its state, that state's next edge, and its low link. */
  private readonly path: Int32Array;
  private stacked = 0;
  private depth = 0;
  private visits = 0;
  private root = 0;

  constructor(
    private readonly ends: Int32Array,
    private readonly targets: Int32Array,
    scratch: Int32Array,
    private readonly count: number,
  ) {
    this.order = scratch.subarray(0, count).fill(0);
    this.stack = scratch.subarray(count, 2 * count);
    this.path = scratch.subarray(2 * count);
  }

  next(): Int32Array | undefined {
    const { order, path, ends, targets } = this;
    for (;;) {
      if (this.depth === 0) {
        while (this.root < this.count && order[this.root] !== 0) this.root++;
        if (this.root === this.count) return undefined;
        this.visit(this.root);
      }
      const top = 3 * (this.depth - 1);
      const state = path[top];
      if (path[top + 1] < ends[state + 1]) {
        const target = targets[path[top + 1]++];
        if (order[target] === 0) this.visit(target);
        else if (order[target] < path[top + 2]) path[top + 2] = order[target];
        continue;
      }
      this.depth--;
      if (path[top + 2] < order[state]) {
        path[top - 1] = Math.min(path[top - 1], path[top + 2]);
        continue;
      }
      const end = this.stacked;
      do order[this.stack[--this.stacked]] = FINISHED;
      while (this.stack[this.stacked] !== state);
      if (end - this.stacked > 1 || this.loops(state))
        return this.stack.subarray(this.stacked, end);
    }
  }

  private visit(state: number): void {
    const top = 3 * this.depth++;
    this.stack[this.stacked++] = this.path[top] = state;
    this.path[top + 1] = this.ends[state];
    this.path[top + 2] = this.order[state] = ++this.visits;
  }

  private loops(state: number): boolean {
    for (let edge = this.ends[state]; edge < this.ends[state + 1]; edge++) {
      if (this.targets[edge] === state) return true;
    }
    return false;
  }
}
