import { starvingComponent } from './cycles.js';
import { StageGraph } from './graph.js';
import type { Model } from './model.js';
import { BEYOND } from './moves.js';
import { SLICE, type Task } from './paths.js';
import { StateSet } from './state-set.js';

/**
 * Visits every reachable state once, stage by stage, and notes which kinds of violation exist.
 * It keeps no paths and forgets each finished stage, so its tables stay small and in cache.
 */
export class Search {
  states = 0;
  transitions = 0;
  /** Some state breaks a safety property. */
  unsafe = false;
  /** Some state at rest breaks a liveness property. */
  stuck = false;
  /** States among which a fair run can circle and break a liveness property. */
  starving: StateSet | undefined;
  /** The stages that have states and are not finished, and their numbers, highest first. */
  private readonly stages = new Map<number, StateSet>();
  private readonly agenda: number[] = [];
  private readonly spares: StateSet[] = [];
  private readonly state: Int32Array;
  private graph: StageGraph | undefined;

  constructor(
    private readonly model: Model,
    findCycles: boolean,
  ) {
    this.state = new Int32Array(model.width);
    if (findCycles && model.verdicts.hasLiveness) this.graph = new StageGraph(model.allowance);
  }

  *run(): Task<void> {
    const { model } = this;
    for (const { state, stage } of model.beginnings()) {
      if (this.stage(stage).add(state, 0) % SLICE === 0) yield;
    }
    for (let number; (number = this.agenda.pop()) !== undefined;) {
      const stage = this.stages.get(number)!;
      for (let done = 0; done < stage.size;) {
        done = this.visit(stage, number, done);
        if (this.isDecided()) return;
        yield;
      }
      yield* this.findStarvation(stage);
      this.stages.delete(number);
      stage.clear();
      this.spares.push(stage);
    }
  }

  /** A safety violation comes first, so a liveness one decides only where there can be none. */
  private isDecided(): boolean {
    return this.unsafe || (this.stuck && !this.model.verdicts.hasSafety);
  }

  /** Expands a slice of a stage's states, and returns where the next slice begins. */
  private visit(stage: StateSet, number: number, first: number): number {
    const { model, state, graph } = this;
    const { verdicts, width } = model;
    const last = first + Math.min(SLICE, model.allowance.limits.states - this.states);
    if (last === first) throw model.allowance.tooManyStates();
    let index = first;
    for (; index < last && index < stage.size && !this.unsafe; index++) {
      stage.read(index, state);
      if (verdicts.broken(state)) this.unsafe = true;
      if (verdicts.unwitnessed.length > 0) verdicts.witness(state);
      const { count, states, advances, atRest } = model.expand(state);
      if (atRest && verdicts.unmet(state)) this.stuck = true;
      for (let move = 0; move < count; move++) {
        const advance = advances[move];
        if (advance === BEYOND) continue;
        const target = (advance === 0 ? stage : this.stage(number + advance)).add(
          states,
          move * width,
        );
        if (graph && advance === 0) graph.addEdge(target);
      }
      if (graph) graph.endState();
      this.transitions += count;
    }
    this.states += index - first;
    return index;
  }

  private *findStarvation(stage: StateSet): Task<void> {
    if (this.stuck) this.graph = undefined;
    for (const members of this.graph?.cyclicComponents() ?? []) {
      this.starving = yield* starvingComponent(this.model, stage, members);
      if (!this.starving) continue;
      this.graph = undefined;
      return;
    }
    this.graph?.clear();
  }

  private stage(number: number): StateSet {
    return this.stages.get(number) ?? this.openStage(number);
  }

  private openStage(number: number): StateSet {
    const { agenda, model } = this;
    const stage = this.spares.pop() ?? new StateSet(model.width, model.allowance);
    this.stages.set(number, stage);
    agenda.splice(agenda.findLastIndex((other) => other > number) + 1, 0, number);
    return stage;
  }
}
