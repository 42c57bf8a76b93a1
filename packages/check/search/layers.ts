import { IntList } from '../collections/int-list.js';
import { StateSet } from '../collections/state-set.js';
import type { ArrayBudget } from '../limits.js';

/** The states of equal progress, each with its sleep set. */
export class Layer {
  progress = 0;
  readonly states: StateSet;
  readonly sleeps: IntList;

  constructor(width: number, budget: ArrayBudget) {
    this.states = new StateSet(width, budget);
    this.sleeps = new IntList(budget);
  }

  /** The number of the state at an offset in `states`. It keeps the sleep set that it first came with. */
  reach(states: Int32Array, at: number, asleep: number): number {
    const index = this.states.add(states, at);
    if (index === this.sleeps.length) this.sleeps.push(asleep);
    return index;
  }
}

/** The layers that a search has reached and not finished. */
export class Layers {
  /** By falling progress. */
  readonly all: Layer[] = [];
  private readonly byProgress = new Map<number, Layer>();
  private readonly spares: Layer[] = [];

  constructor(
    private readonly width: number,
    private readonly budget: ArrayBudget,
  ) {}

  get lowest(): Layer | undefined {
    return this.all.at(-1);
  }

  at(progress: number): Layer {
    return this.byProgress.get(progress) ?? this.open(progress);
  }

  forgetLowest(): void {
    const layer = this.all.pop()!;
    this.byProgress.delete(layer.progress);
    layer.states.clear();
    layer.sleeps.clear();
    this.spares.push(layer);
  }

  private open(progress: number): Layer {
    const layer = this.spares.pop() ?? new Layer(this.width, this.budget);
    layer.progress = progress;
    this.byProgress.set(progress, layer);
    this.all.splice(this.all.findLastIndex((other) => other.progress > progress) + 1, 0, layer);
    return layer;
  }
}
