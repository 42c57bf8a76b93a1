import type { ProcessView, Property, World } from '../../core/index.js';
import { LazyWorld, specificationOf, type Claim } from '../../semantics/index.js';
import { ModelTooCoarse } from './context.js';
import type { StateTables } from './tables.js';

/** A claim, with the answers that it has given so far. */
export interface CachedClaim {
  readonly claim: Claim;
  /** For a count: what each state of each process adds to it. */
  readonly counted: number[][];
  /** For a function that read only the monitors: its answer for each of their states. */
  readonly byHistory: Map<number, boolean>;
}

/** Judges the properties on state vectors. */
export class PropertyEvaluator {
  readonly safety: readonly CachedClaim[];
  readonly liveness: readonly CachedClaim[];
  /** The `sometimes` properties that no state has satisfied yet. */
  unwitnessed: readonly CachedClaim[];
  /** A safety property that is no count has read the processes or the messages. */
  inspectsWorld = false;

  constructor(private readonly tables: StateTables) {
    const all = specificationOf(tables.setup).claims.map((claim): CachedClaim => ({
      claim,
      counted: tables.processes.map(() => []),
      byHistory: new Map(),
    }));
    this.safety = all.filter(({ claim }) => claim.kind === 'safety');
    this.liveness = all.filter(({ claim }) => claim.kind === 'liveness');
    this.unwitnessed = all.filter(({ claim }) => claim.kind === 'reachability');
  }

  /** Whether the safety properties that are counts see no difference between two states of a process. */
  countAlike(process: number, a: number, b: number): boolean {
    for (const cached of this.safety) {
      if (
        cached.claim.count &&
        this.counted(cached, process, a) !== this.counted(cached, process, b)
      )
        return false;
    }
    return true;
  }

  /** The safety property that a state breaks. */
  broken(state: Int32Array): Property | undefined {
    const { safety } = this;
    for (let nth = 0; nth < safety.length; nth++)
      if (!this.holds(safety[nth], state)) return safety[nth].claim.property;
    return undefined;
  }

  /** A liveness property that is false in a state. */
  unmet(state: Int32Array): Property | undefined {
    return this.liveness.find((cached) => !this.holds(cached, state))?.claim.property;
  }

  witness(state: Int32Array): void {
    for (const cached of this.unwitnessed) {
      if (!this.holds(cached, state)) continue;
      this.unwitnessed = this.unwitnessed.filter(
        ({ claim }) => claim.property !== cached.claim.property,
      );
    }
  }

  private holds(cached: CachedClaim, state: Int32Array): boolean {
    if (!cached.claim.count) return this.evaluate(cached, state);
    const { slots } = this.tables;
    let total = 0;
    for (let process = 0; process < cached.counted.length; process++) {
      total += this.counted(cached, process, slots.state(state[process]));
    }
    return cached.claim.allows(total);
  }

  private evaluate({ claim, byHistory }: CachedClaim, state: Int32Array): boolean {
    const { history } = this.tables.environments.all[state[this.tables.environmentAt]];
    const known = byHistory.get(history);
    if (known !== undefined) return known;
    const world = new StateWorld(this.tables, state, claim, history);
    const answer = claim.holdsIn(world);
    if (!world.wasInspected) byHistory.set(history, answer);
    else if (claim.kind === 'safety') this.inspectsWorld = true;
    return answer;
  }

  private counted({ claim, counted }: CachedClaim, process: number, state: number): number {
    const known = counted[process];
    while (known.length <= state) {
      const model = this.tables.processes[process];
      known.push(claim.counts(model.view(model.states[known.length], claim.section)));
    }
    return known[state];
  }
}

/** A state vector as a property sees it. */
class StateWorld extends LazyWorld {
  constructor(
    private readonly tables: StateTables,
    private readonly state: Int32Array,
    private readonly claim: Claim,
    history: number,
  ) {
    super(
      tables.setup.members,
      tables.environments.histories[history][claim.section],
      claim.seesCrashed,
    );
  }

  protected listProcesses(): (ProcessView | undefined)[] {
    const { tables } = this;
    return tables.processes.map((model) => {
      const local = tables.stateOf(this.state, model.index);
      if (this.withCrashed && !tables.keepsCrashed && local.status === 'crashed') {
        throw new ModelTooCoarse('crashed states');
      }
      return model.view(local, this.claim.section);
    });
  }

  protected listMessages(): World['messages'] {
    const { members, tables } = this;
    return tables.processes.flatMap(({ index, inboxes }) =>
      tables
        .inboxOf(this.state, index)
        .map((message) => inboxes.envelopeOf(message))
        .filter(({ section }) => tables.setup.worldsOf(section).includes(this.claim.section))
        .map(({ from, message }) => ({ from: members[from], to: members[index], message })),
    );
  }
}
