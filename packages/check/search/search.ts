import { starvingComponent } from './cycles.js';
import { StageGraph } from '../collections/graph.js';
import { IntList } from '../collections/int-list.js';
import { CannotLeap, someRestAfter } from '../reduction/macro-steps.js';
import type { Model } from '../model/model.js';
import { BEYOND } from '../model/successors.js';
import { SLICE, type Task } from './paths.js';
import { StateSet } from '../collections/state-set.js';

/** `sleep` skips redundant moves, and `leap` states too. `cycles` needs them all. */
export type SearchMode = 'leap' | 'sleep' | 'cycles' | 'plain';

interface Stage {
  readonly states: StateSet;
  /** The sleep set of each state. */
  readonly sleeps: IntList;
}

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
  /** Every state has been visited. */
  finished = false;
  /** The stages that have states and are not finished, and their numbers, highest first. */
  private readonly stages = new Map<number, Stage>();
  private readonly agenda: number[] = [];
  private readonly spares: Stage[] = [];
  private readonly state: Int32Array;
  private readonly sleeping: boolean;
  private graph: StageGraph | undefined;

  constructor(
    private readonly model: Model,
    readonly mode: SearchMode,
  ) {
    this.state = new Int32Array(model.width);
    this.sleeping = mode === 'sleep' || mode === 'leap';
    if (mode === 'cycles') this.graph = new StageGraph(model.allowance);
  }

  *run(): Task<void> {
    this.model.listings.setLeaping(this.mode === 'leap');
    try {
      yield* this.visitStages();
    } finally {
      this.model.listings.setLeaping(false);
    }
  }

  private *visitStages(): Task<void> {
    for (const { state, stage } of this.model.beginnings()) {
      if (this.reach(this.stage(stage), state, 0, 0) % SLICE === 0) yield;
    }
    for (let number; (number = this.agenda.pop()) !== undefined;) {
      const stage = this.stages.get(number)!;
      for (let done = 0; done < stage.states.size;) {
        done = this.visit(stage, number, done);
        if (this.mode === 'leap' && this.model.timed) throw new CannotLeap();
        if (this.isDecided()) return;
        yield;
      }
      if (this.graph) yield* this.findStarvation(this.graph, stage.states);
      this.stages.delete(number);
      stage.states.clear();
      stage.sleeps.clear();
      this.spares.push(stage);
    }
    this.finished = true;
  }

  /** A safety violation comes first, so a liveness one decides only where there can be none. */
  private isDecided(): boolean {
    return this.unsafe || (this.stuck && !this.model.verdicts.hasSafety);
  }

  /** Expands a slice of a stage's states, and returns where the next slice begins. */
  private visit(stage: Stage, number: number, first: number): number {
    const { model, state, graph, sleeping } = this;
    const { verdicts, width } = model;
    const last = first + Math.min(SLICE, model.allowance.limits.states - this.states);
    if (last === first) throw model.allowance.tooManyStates();
    let index = first;
    for (; index < last && index < stage.states.size; index++) {
      this.states++;
      stage.states.read(index, state);
      if (verdicts.broken(state)) {
        this.unsafe = true;
        break;
      }
      if (verdicts.unwitnessed.length > 0) verdicts.witness(state);
      const asleep = sleeping ? stage.sleeps.values[index] : 0;
      const successors = model.expand(state, asleep);
      const { count, states } = successors;
      if (successors.mayRest && !this.stuck) this.stuck = this.isStuck(state);
      for (let move = 0; move < count; move++) {
        const advance = successors.advance(move);
        if (advance === BEYOND) continue;
        const home = advance === 0 ? stage : this.stage(number + advance);
        const target = this.reach(home, states, move * width, successors.asleep(move));
        if (graph && advance === 0) graph.addEdge(target);
      }
      if (graph) graph.endState();
      this.transitions += count;
    }
    return index;
  }

  private isStuck(state: Int32Array): boolean {
    const { model } = this;
    if (!model.verdicts.hasLiveness) return false;
    if (this.mode !== 'leap') return model.successors.atRest && !!model.verdicts.unmet(state);
    return someRestAfter(model, state, (rest) => model.verdicts.unmet(rest) !== undefined);
  }

  private reach(stage: Stage, states: Int32Array, at: number, asleep: number): number {
    const index = stage.states.add(states, at);
    if (this.sleeping && index === stage.sleeps.length) stage.sleeps.push(asleep);
    return index;
  }

  private *findStarvation(graph: StageGraph, states: StateSet): Task<void> {
    for (const members of this.stuck ? [] : graph.cyclicComponents()) {
      this.starving = yield* starvingComponent(this.model, states, members);
      if (this.starving) break;
    }
    graph.clear();
    if (this.stuck || this.starving) this.graph = undefined;
  }

  private stage(number: number): Stage {
    return this.stages.get(number) ?? this.openStage(number);
  }

  private openStage(number: number): Stage {
    const { agenda } = this;
    const { width, allowance } = this.model;
    const stage = this.spares.pop() ?? {
      states: new StateSet(width, allowance),
      sleeps: new IntList(allowance),
    };
    this.stages.set(number, stage);
    agenda.splice(agenda.findLastIndex((other) => other > number) + 1, 0, number);
    return stage;
  }
}
