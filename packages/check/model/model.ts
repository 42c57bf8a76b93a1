import { FAULT_KINDS, type FaultKind, type JsonObject, type Setup } from '../../core/index.js';
import { Cells } from './slots.js';
import { ADVANCE, DETAIL, Edges, END, KIND_OF, NEXT, SENDS, type Edge } from './transitions.js';
import { addDetections, addFaults, addTick, markReturns } from './environment.js';
import { CLOSED, EMPTY, type Inbox } from './inboxes.js';
import type { Allowance } from '../limits.js';
import { Listings, MOVE_WORDS, RESTLESS } from './enabled.js';
import { Memo } from '../cache/transition-cache.js';
import { BEYOND, KIND, Successors } from './successors.js';
import type { Phase } from './phase.js';
import { product } from '../collections/product.js';
import { Site, type Commons } from './process-model.js';
import { NEVER_ASLEEP, SleepBits } from '../reduction/sleep-sets.js';
import { Verdicts } from './properties.js';
import { Weathers } from './environment-table.js';

export interface ModelOptions {
  bounds: Readonly<Record<string, number>>;
  punctual: boolean;
  /** Give states their stages. Otherwise every state is in stage 0. */
  staged: boolean;
}

export interface Beginning {
  state: Int32Array;
  stage: number;
  /** The `arbitrary` inputs of each process. */
  inputs: JsonObject[];
}

/** Jobs and faults count towards the stage for as long as it stays a small integer. */
const STAGES_MAX = 2 ** 30;

/**
 * A system of processes as a graph over vectors of small integers: the cell of each process in
 * turn, and last the weather.
 *
 * A state's stage is a weighted count of the jobs done and the faults spent. No move lowers it, so
 * a search can forget each stage that it has finished, and every cycle lies within one stage.
 */
export class Model implements Commons {
  readonly width: number;
  readonly memo: Memo;
  readonly edges: Edges;
  readonly sites: Site[] = [];
  readonly cells: Cells;
  readonly listings: Listings;
  readonly sleepBits: SleepBits;
  readonly weathers: Weathers;
  readonly verdicts: Verdicts;
  readonly successors: Successors;
  readonly bounds: Commons['bounds'];
  readonly exceeded = new Set<string>();
  readonly faultWeights = {} as Record<FaultKind, number>;
  readonly punctual: boolean;
  readonly faulty: boolean;
  timed: boolean;
  private readonly silences: boolean;

  constructor(
    readonly setup: Setup,
    readonly allowance: Allowance,
    { bounds, punctual, staged }: ModelOptions,
  ) {
    const { faults } = setup.scenario;
    this.width = setup.members.length + 1;
    this.timed = this.punctual = punctual;
    this.bounds = Object.entries(bounds);
    this.memo = new Memo(setup.algorithm.machine, (bytes) => allowance.keepObjects(bytes));
    this.sleepBits = new SleepBits();
    this.edges = new Edges(allowance);
    let stages = 1;
    const nextWeight = (values: number): number => {
      if (!staged || stages * values > STAGES_MAX) return 0;
      stages *= values;
      return stages / values;
    };
    for (const [index, jobs] of setup.jobs.entries()) {
      this.sites.push(new Site(this, index, nextWeight(jobs.length + 1)));
    }
    for (const kind of FAULT_KINDS) this.faultWeights[kind] = nextWeight((faults[kind] ?? 0) + 1);
    this.cells = new Cells(this.sites, allowance);
    this.listings = new Listings(this.sites, this.edges, this.cells, allowance);
    this.weathers = new Weathers(setup);
    this.verdicts = new Verdicts(this);
    this.successors = new Successors(this.width);
    this.faulty = FAULT_KINDS.some((kind) => faults[kind]);
    this.silences = this.faulty && setup.hearsDetector;
  }

  /** Fills `successors` with the moves from a state, but for those in a sleep set. */
  expand(state: Int32Array, asleep = 0): Successors {
    const { successors } = this;
    successors.count = 0;
    this.addProcessMoves(state, asleep);
    if (this.silences) addDetections(this, state);
    if (this.timed) addTick(this, state);
    if (this.faulty) addFaults(this, state);
    if (this.silences) markReturns(this);
    if (this.verdicts.tracksRises) this.verdicts.markRises(state, successors);
    return successors;
  }

  /** Makes a process of the state at an offset follow an edge. */
  follow(states: Int32Array, at: number, index: number, edge: Edge): void {
    states[at + index] = this.cells.withPhase(
      index,
      states[at + index],
      this.edges.get(edge, NEXT),
    );
    this.post(states, at, index, edge);
  }

  phaseOf(state: Int32Array, index: number): Phase {
    return this.sites[index].phases[this.cells.phase(state[index])];
  }

  inboxOf(state: Int32Array, index: number): Inbox {
    return this.sites[index].inboxes.all[this.cells.inbox(state[index])];
  }

  /** The initial states: one for each combination of the `arbitrary` inputs. */
  *beginnings(): Generator<Beginning> {
    const { setup, sites, width } = this;
    const down = setup.scenario.down.map((id) => setup.indexOf.get(id)!).sort((a, b) => a - b);
    const choices = sites.map(({ index }) =>
      down.includes(index) ? [{}] : [...inputsOf(setup.openInputs(index))],
    );
    const nothing = new Int32Array(width);
    for (const { index } of sites) {
      nothing[index] = this.cells.of(index, 0, down.includes(index) ? CLOSED : EMPTY);
    }
    for (const inputs of product(choices)) {
      const state = nothing.slice();
      let stage = 0;
      for (const site of sites) {
        if (down.includes(site.index)) continue;
        const edge = site.start(site.phases[0], down, inputs[site.index]);
        const advance = this.edges.get(edge, ADVANCE);
        this.follow(state, 0, site.index, edge);
        if (advance !== BEYOND) stage += advance;
      }
      if (this.verdicts.tracksRises) this.verdicts.markRise(nothing, state);
      yield { state, stage, inputs };
    }
  }

  /** The hot loop of every search. */
  private addProcessMoves(state: Int32Array, asleep: number): void {
    const { listings, successors, sleepBits } = this;
    const count = this.width - 1;
    let possible = 0;
    for (let index = 0; index < count; index++) possible |= listings.prepare(index, state[index]);
    successors.mayRest = (possible & RESTLESS) === 0;
    const awake = ~(asleep | RESTLESS);
    if ((possible & awake) === 0) return;
    const moves = listings.moves.values;
    const edges = this.edges.records.values;
    const sleepers = possible & (NEVER_ASLEEP - 1);
    const within = sleepers & ~sleepBits.jobs;
    let listed = 0;
    for (let index = 0; index < count; index++) {
      const bits = listings.bits(state[index]);
      if ((bits & awake) !== 0) {
        // A process's own move may change all its others, so it wakes them.
        const afterStaying = (asleep | listed) & within & ~bits;
        const afterAdvancing = (listed | within) & sleepers & ~bits;
        const first = listings.movesAt(state[index]) + 1;
        const end = first + moves[first - 1] * MOVE_WORDS;
        for (let move = first; move < end; move += MOVE_WORDS) {
          if ((moves[move] & awake) === 0) continue;
          const edge = moves[move + 1];
          const kind = edges[edge + KIND_OF];
          const advance = edges[edge + ADVANCE];
          // Resuming concerns the failure detector, and so every process.
          const sleeps = kind === KIND.resume ? 0 : advance === 0 ? afterStaying : afterAdvancing;
          const at = successors.add(state, kind, index, edges[edge + DETAIL], advance, sleeps);
          successors.states[at + index] = moves[move + 2];
          this.post(successors.states, at, index, edge);
        }
      }
      listed |= bits;
    }
  }

  /** Puts what an edge sends into the receivers' inboxes. */
  private post(states: Int32Array, at: number, from: number, edge: Edge): void {
    const edges = this.edges.records.values;
    const end = edges[edge + END];
    for (let send = edge + SENDS; send < end; send += 2) {
      const to = edges[send];
      const weather = states[at + this.width - 1];
      if (weather !== 0 && this.weathers.isCut(weather, from, to)) continue;
      states[at + to] = this.cells.withLetter(to, states[at + to], edges[send + 1]);
    }
  }
}

function* inputsOf(open: readonly [name: string, below: number][]): Generator<JsonObject> {
  const choices = open.map(([name, below]) =>
    Array.from({ length: below }, (_, value) => [name, value] as const),
  );
  for (const entries of product(choices)) yield Object.fromEntries(entries);
}
