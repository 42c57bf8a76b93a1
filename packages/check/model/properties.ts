import {
  conditionOf,
  type Count,
  type ProcessView,
  type Property,
  type World,
} from '../../core/index.js';
import type { Model } from './model.js';
import type { Successors } from './successors.js';

/** One property in one section. */
interface Claim {
  readonly property: Property;
  readonly section: number;
  /** What each phase of each process shows: a count's 0 or 1, or a rising value. */
  readonly shown: (number | undefined)[][];
  readonly count: Count | undefined;
  readonly atLeast: number;
  readonly atMost: number;
}

/** Judges the properties on state vectors. */
export class Verdicts {
  readonly tracksRises: boolean;
  /** The `sometimes` properties that no state has satisfied yet. */
  unwitnessed: Claim[];
  private readonly invariants: Claim[];
  private readonly goals: Claim[];
  private readonly rises: Claim[];

  constructor(private readonly model: Model) {
    const { properties, sections } = model.setup;
    const claims = properties.flatMap((property) => {
      const condition = conditionOf(property);
      const count = typeof condition === 'object' ? condition : undefined;
      const { atLeast = 0, atMost = model.sites.length } = count ?? {};
      return sections.map((_, section) => {
        const shown = model.sites.map((): number[] => []);
        return { property, section, shown, count, atLeast, atMost };
      });
    });
    this.invariants = claims.filter(({ property }) => property.always);
    this.goals = claims.filter(({ property }) => property.eventually);
    this.unwitnessed = claims.filter(({ property }) => property.sometimes);
    this.rises = claims.filter(({ property }) => property.rising);
    this.tracksRises = this.rises.length > 0;
  }

  get hasSafety(): boolean {
    return this.invariants.length > 0 || this.tracksRises;
  }

  /** Every safety property is a count of processes. */
  get onlyCounts(): boolean {
    return !this.tracksRises && this.invariants.every(({ count }) => count);
  }

  /** Whether the invariants that are counts see no difference between two phases of a process. */
  countAlike(index: number, a: number, b: number): boolean {
    return this.invariants.every(
      (claim) => !claim.count || this.shown(claim, index, a) === this.shown(claim, index, b),
    );
  }

  get hasLiveness(): boolean {
    return this.goals.length > 0;
  }

  /** The safety property that a state breaks. */
  broken(state: Int32Array): Property | undefined {
    const { invariants, model } = this;
    for (let nth = 0; nth < invariants.length; nth++) {
      if (!this.holds(invariants[nth], state)) return invariants[nth].property;
    }
    if (!this.tracksRises) return undefined;
    return this.rises[model.weathers.all[state[model.width - 1]].fallen]?.property;
  }

  /** A liveness property that is false in a state. */
  unmet(state: Int32Array): Property | undefined {
    return this.goals.find((goal) => !this.holds(goal, state))?.property;
  }

  witness(state: Int32Array): void {
    for (const claim of this.unwitnessed) {
      if (!this.holds(claim, state)) continue;
      this.unwitnessed = this.unwitnessed.filter(({ property }) => property !== claim.property);
    }
  }

  markRises(state: Int32Array, successors: Successors): void {
    for (let nth = 0; nth < successors.count; nth++) {
      this.markRise(state, successors.states, nth * this.model.width);
    }
  }

  /** Notes in the weather of the state at an offset each new value of a `rising` property. */
  markRise(before: Int32Array, states: Int32Array, at = 0): void {
    const { sites, cells, weathers, width } = this.model;
    for (let index = 0; index < sites.length; index++) {
      const [was, is] = [cells.phase(before[index]), cells.phase(states[at + index])];
      if (was === is) continue;
      for (let nth = 0; nth < this.rises.length; nth++) {
        const value = this.shown(this.rises[nth], index, is);
        if (value === undefined || value === this.shown(this.rises[nth], index, was)) continue;
        const weather = states[at + width - 1];
        const marks = this.rises.map((_, other) => weathers.all[weather].marks[other] ?? null);
        const fell = value <= (marks[nth] ?? -Infinity);
        const change = fell ? { fallen: nth } : { marks: marks.with(nth, value) };
        states[at + width - 1] = weathers.change(weather, change);
      }
    }
  }

  private holds(claim: Claim, state: Int32Array): boolean {
    if (!claim.count) {
      const test = conditionOf(claim.property) as (world: World) => boolean;
      return test(new StateWorld(this.model, state, claim.section));
    }
    const { cells } = this.model;
    let total = 0;
    for (let index = 0; index < claim.shown.length; index++) {
      total += this.shown(claim, index, cells.phase(state[index]))!;
    }
    return total >= claim.atLeast && total <= claim.atMost;
  }

  private shown(claim: Claim, index: number, phase: number): number | undefined {
    const shown = claim.shown[index];
    if (shown.length <= phase) this.learnShown(claim, index, phase);
    return shown[phase];
  }

  private learnShown(
    { shown, count, property, section }: Claim,
    index: number,
    last: number,
  ): void {
    const site = this.model.sites[index];
    for (const phase of site.phases.slice(shown[index].length, last + 1)) {
      const view = site.view(phase, section);
      shown[index].push(count ? (view && count.of(view) ? 1 : 0) : view && property.rising!(view));
    }
  }
}

/** A state vector as a property sees it. Few properties ask for the messages. */
class StateWorld implements World {
  readonly members: World['members'];
  readonly processes: ProcessView[] = [];

  constructor(
    private readonly model: Model,
    private readonly state: Int32Array,
    private readonly section: number,
  ) {
    this.members = model.setup.members;
    for (const site of model.sites) {
      const view = site.view(model.phaseOf(state, site.index), section);
      if (view) this.processes.push(view);
    }
  }

  get messages(): World['messages'] {
    const { members } = this;
    return this.model.sites.flatMap(({ index }) =>
      this.model
        .inboxOf(this.state, index)
        .waiting.filter(({ letter }) => letter.section === this.section)
        .map(({ letter: { from, message } }) => ({
          from: members[from],
          to: members[index],
          message,
        })),
    );
  }
}
