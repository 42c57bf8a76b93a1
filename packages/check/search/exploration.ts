import type { StateSet } from '../collections/state-set.js';
import { statesWithTags, Unfolding } from '../explain/retrace.js';
import type { Model } from '../model/model.js';
import { isUntimedReduction, type PlanEntry, type SearchStage } from '../plan/plan.js';
import { chooseReductions, hasDeadMessages } from '../plan/reductions.js';
import { Deadness } from '../reduction/dead-messages.js';
import { reduce, type Reduced } from '../reduction/reduce.js';
import { SearchOutdated, type ReductionName } from '../reduction/reduction.js';
import { ZoneInclusion } from '../reduction/zone-inclusion.js';
import { ParallelSearch, type Threads } from '../threads/parallel-search.js';
import type { Coroutine } from '../time-slicing.js';
import { pathThrough, type Path } from './paths.js';
import { Search, type Sighting } from './search.js';

/** A message may first be ignored late in a run. At these numbers of states, starting again still pays. */
const LOOKS = { first: 4_000, last: 256_000 } as const;

/** How much of a model's graph has been visited, and by what means. */
export interface Coverage {
  readonly model: Model;
  readonly search: Pick<Search, 'states' | 'transitions' | 'finished'> | undefined;
  readonly used: readonly ReductionName[];
  readonly threads: number;
}

/** A violation, and a way to it. That to a cycle ends in the cycle's component. */
export interface Finding {
  kind: Sighting['kind'];
  path: Path;
  component?: StateSet;
}

export interface ExplorationOptions {
  isAutomatic: boolean;
  threads?: Threads;
  /** Hears of the first violation of each kind. Without it, no ways are worked out. */
  onFinding?(finding: Finding): Coroutine<void>;
}

/** Runs the searches of a plan. */
export class Exploration implements Coverage {
  /** The latest search, and the reductions that it uses. */
  search: Search | undefined;
  used: readonly ReductionName[] = [];
  /** The most threads that any search has used. */
  threads = 1;
  deadlock = false;
  mayStarve = false;
  /** The stages that have begun, each with its reductions. */
  readonly entries = new Map<SearchStage, PlanEntry[]>();
  private readonly unfit = new Set<ReductionName>();
  private readonly deadness: Deadness;
  private zones: ZoneInclusion | undefined;

  constructor(
    readonly model: Model,
    private readonly stages: readonly SearchStage[],
    private readonly options: ExplorationOptions,
  ) {
    this.deadness = new Deadness(model);
  }

  *run(): Coroutine<void> {
    for (const stage of this.stages) {
      if (this.search?.finished === false) return;
      if (stage.isNeeded(this)) while (!(yield* this.attempt(stage)));
    }
  }

  /** A reduction rests on what is known of the model. Returns false if the search has outdated that. */
  private *attempt(stage: SearchStage): Coroutine<boolean> {
    const { model, deadness, options } = this;
    model.budget.releaseArrays();
    const allowed = new Set([...stage.allowed].filter((name) => !this.unfit.has(name)));
    const choice = chooseReductions(model, allowed, options.isAutomatic, deadness);
    const { reasons } = choice;
    this.used = Object.keys(reasons) as ReductionName[];
    this.entries.set(stage, [
      { kind: 'stage', name: stage.name, why: stage.why },
      ...Object.entries(reasons).map(([name, why]) => ({ kind: 'reduction' as const, name, why })),
    ]);
    const reduced = [...stage.allowed].some(isUntimedReduction)
      ? reduce(model, choice, deadness)
      : undefined;
    const space =
      reduced?.space ??
      (stage.zones ? (this.zones ??= new ZoneInclusion(model, stage.zones)) : model);
    const parallel =
      reduced && options.threads && new ParallelSearch(model, reduced, options.threads);
    const knowledge = (): number =>
      model.properties.readSet.version + (reasons['dead-messages'] ? deadness.update() : 0);
    const before = knowledge();
    const search = (this.search = new Search(model, space, stage.cycles));
    let nextLook =
      allowed.has('dead-messages') && !reasons['dead-messages'] ? LOOKS.first : Infinity;
    try {
      for (const slice of search.run(parallel)) {
        if (search.states >= nextLook) {
          if (hasDeadMessages(model, deadness)) return false;
          nextLook = nextLook < LOOKS.last ? 4 * nextLook : Infinity;
        }
        yield* this.report(search, reduced);
        yield slice;
      }
      yield* this.report(search, reduced);
    } catch (error) {
      if (!(error instanceof SearchOutdated)) throw error;
      if (error.unfit) this.unfit.add(error.unfit);
      return false;
    } finally {
      parallel?.stop();
      this.threads = Math.max(this.threads, parallel?.used ?? 1);
    }
    const reliesOnIt = this.used.some((name) => name !== 'sleep-sets' && isUntimedReduction(name));
    return !search.finished || !reliesOnIt || before === knowledge();
  }

  private *report(search: Search, reduced: Reduced | undefined): Coroutine<void> {
    const { model } = this;
    const { space } = search;
    const { onFinding } = this.options;
    for (const { kind, id, state, component } of search.sightings.splice(0)) {
      const isDoubtful = kind === 'cycle' && space instanceof ZoneInclusion;
      if (onFinding && !isDoubtful && !(kind === 'deadlock' && this.deadlock)) {
        // A state keeps the zone that it first came with, so a timed trail is a path of the model.
        const tags = search.trail.tagsTo(id);
        const states = yield* statesWithTags(model, reduced?.space ?? model, tags, state);
        const path =
          reduced && kind !== 'cycle'
            ? yield* new Unfolding(model, reduced, states).to(kind)
            : pathThrough(states, model);
        yield* onFinding({ kind, path, component });
      }
      this.mayStarve ||= kind === 'cycle';
      this.deadlock ||= kind === 'deadlock';
    }
  }
}
