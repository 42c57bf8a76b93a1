import { FAULT_KINDS, type FaultKind, type JsonObject, type Setup } from '../core/index.js';
import { addDetections, addFaults, addTick, markReturns } from './environment.js';
import { CLOSED, EMPTY } from './inboxes.js';
import type { Allowance } from './limits.js';
import { Memo } from './memo.js';
import { BEYOND, KIND, Successors } from './moves.js';
import type { Edge, Phase } from './phase.js';
import { Site, WEIGHT_MAX, type Commons } from './site.js';
import { SleepBits } from './sleep.js';
import { Verdicts } from './verdicts.js';
import { Weathers } from './weather.js';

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

/**
 * A system of processes as a graph over vectors of small integers: the phase and the inbox of each
 * process in turn, and last the weather.
 *
 * A state's stage is a weighted count of the jobs done and the faults spent. No move lowers it, so
 * a search can forget each stage that it has finished, and every cycle lies within one stage.
 */
export class Model implements Commons {
  readonly width: number;
  readonly memo: Memo;
  readonly sites: Site[] = [];
  readonly sleepBits: SleepBits;
  readonly weathers: Weathers;
  readonly verdicts: Verdicts;
  readonly successors: Successors;
  readonly bounds: Commons['bounds'];
  readonly exceeded = new Set<string>();
  readonly faultWeights = {} as Record<FaultKind, number>;
  readonly punctual: boolean;
  timed: boolean;
  private readonly faulty: boolean;
  private readonly silences: boolean;

  constructor(
    readonly setup: Setup,
    readonly allowance: Allowance,
    { bounds, punctual, staged }: ModelOptions,
  ) {
    const { faults } = setup.scenario;
    this.width = 2 * setup.members.length + 1;
    this.timed = this.punctual = punctual;
    this.bounds = Object.entries(bounds);
    this.memo = new Memo(setup.algorithm.machine, (bytes) => allowance.keepObjects(bytes));
    this.sleepBits = new SleepBits(setup.members.length);
    let weight = staged ? 1 : 0;
    const nextWeight = (values: number): number => {
      const current = weight;
      weight = Math.min(weight * values, WEIGHT_MAX);
      return current;
    };
    for (const [index, jobs] of setup.jobs.entries()) {
      this.sites.push(new Site(this, index, nextWeight(jobs.length + 1)));
    }
    for (const kind of FAULT_KINDS) this.faultWeights[kind] = nextWeight((faults[kind] ?? 0) + 1);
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

  /** Adds the successor that an edge leads to, and returns its offset. */
  follow(state: Int32Array, kind: number, index: number, detail: number, edge: Edge): number {
    const at = this.successors.add(state, kind, index, detail, edge.advance);
    this.apply(this.successors.states, at, index, edge);
    return at;
  }

  phaseOf(state: Int32Array, index: number): Phase {
    return this.sites[index].phases[state[2 * index]];
  }

  /** The initial states: one for each combination of the `arbitrary` inputs. */
  *beginnings(): Generator<Beginning> {
    const { setup, sites, width } = this;
    const down = setup.scenario.down.map((id) => setup.indexOf.get(id)!).sort((a, b) => a - b);
    const choices = sites.map(({ index }) =>
      down.includes(index) ? [{}] : [...inputsOf(setup.openInputs(index))],
    );
    const nothing = new Int32Array(width);
    for (const index of down) nothing[2 * index + 1] = CLOSED;
    for (const inputs of product(choices)) {
      const state = nothing.slice();
      let stage = 0;
      for (const site of sites) {
        if (down.includes(site.index)) continue;
        const edge = site.start(site.phases[0], down, inputs[site.index]);
        this.apply(state, 0, site.index, edge);
        if (edge.advance !== BEYOND) stage += edge.advance;
      }
      if (this.verdicts.tracksRises) this.verdicts.markRise(nothing, state);
      yield { state, stage, inputs };
    }
  }

  /** The hot loop of every search. */
  private addProcessMoves(state: Int32Array, asleep: number): void {
    const { sites, successors, sleepBits } = this;
    // The moves within the stage that are asleep or listed so far, and the jobs likewise.
    let within = asleep & ~sleepBits.jobs;
    let jobs = 0;
    for (let index = 0; index < sites.length; index++) {
      const site = sites[index];
      const phase = site.phases[state[2 * index]];
      const own = site.ownMoves(phase);
      for (let nth = 0; nth < own.length; nth++) {
        const edge = own[nth];
        if ((edge.bit & asleep) === 0) {
          this.follow(state, edge.kind, index, edge.detail, edge);
          successors.sleeps[successors.count - 1] = edge.advance === 0 ? within : jobs;
        }
        if (edge.advance === 0) within |= edge.bit;
        else jobs |= edge.bit;
      }
      if (state[2 * index + 1] === EMPTY || !phase.listens) continue;
      const next = site.inboxes.nextOf(state[2 * index + 1]);
      for (let nth = 0; nth < next.length; nth += 3) {
        if ((next[nth + 2] & asleep) !== 0) continue;
        const edge = site.receive(phase, next[nth]);
        const at = this.follow(state, KIND.deliver, index, next[nth], edge);
        successors.states[at + 2 * index + 1] = next[nth + 1];
        successors.sleeps[successors.count - 1] = within;
        within |= edge.bit;
      }
    }
    const { sleeps, advances, count } = successors;
    for (let move = 0; move < count; move++) {
      if (advances[move] > 0) sleeps[move] |= within;
      // A process's own move may change all its others. Resuming concerns the detector too.
      sleeps[move] &=
        successors.kind(move) === KIND.resume ? 0 : ~sleepBits.bySite[successors.site(move)];
    }
  }

  private apply(states: Int32Array, at: number, index: number, { next, sends }: Edge): void {
    const weather = states[at + this.width - 1];
    states[at + 2 * index] = next;
    for (let nth = 0; nth < sends.length; nth += 2) {
      const to = sends[nth];
      if (weather !== 0 && this.weathers.isCut(weather, index, to)) continue;
      const inbox = at + 2 * to + 1;
      states[inbox] = this.sites[to].inboxes.add(states[inbox], sends[nth + 1]);
    }
  }
}

function* inputsOf(open: readonly [name: string, below: number][]): Generator<JsonObject> {
  const choices = open.map(([name, below]) =>
    Array.from({ length: below }, (_, value) => [name, value] as const),
  );
  for (const entries of product(choices)) yield Object.fromEntries(entries);
}

function* product<T>(choices: readonly (readonly T[])[]): Generator<T[]> {
  const picks = choices.map(() => 0);
  for (let carry = 0; carry >= 0;) {
    yield picks.map((pick, place) => choices[place][pick]);
    for (
      carry = picks.length - 1;
      carry >= 0 && ++picks[carry] === choices[carry].length;
      carry--
    ) {
      picks[carry] = 0;
    }
  }
}
