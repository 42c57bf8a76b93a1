import type { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import { reduce } from '../reduction/choose.js';
import { Deadness } from '../reduction/dead-messages.js';
import { mayCycle } from '../reduction/local-cycles.js';
import { SearchOutdated, type ReductionName } from '../reduction/reduction.js';
import { ZoneInclusion } from '../reduction/zone-inclusion.js';
import { ParallelSearch, type Threads } from '../threads/parallel-search.js';
import type { Coroutine } from '../time-slicing.js';
import { Search } from './search.js';

export interface ExplorationOptions {
  /** Look for fair cycles that break a liveness property. */
  cycles: boolean;
  reductions: ReadonlySet<ReductionName>;
  /** The checker is to choose among the reductions. Otherwise it uses every one that is sound. */
  isAutomatic: boolean;
  threads?: Threads;
}

/** How much of a model's graph has been visited, and by what means. */
export interface Coverage {
  readonly model: Model;
  readonly search: Pick<Search, 'states' | 'transitions' | 'finished'> | undefined;
  readonly used: readonly ReductionName[];
  readonly threads: number;
}

/** Covers the whole graph. It tries the cheapest search first, and a fuller one only for what that leaves open. */
export class Exploration implements Coverage {
  /** The latest search, and the reductions that it uses. */
  search: Search | undefined;
  used: readonly ReductionName[] = [];
  /** The most threads that any search has used. */
  threads = 1;
  /** What the searches have found so far. Each of these is real. */
  unsafe = false;
  deadlock = false;
  fairCycle: StateSet | undefined;

  constructor(
    readonly model: Model,
    private readonly options: ExplorationOptions,
  ) {}

  *run(): Coroutine<void> {
    const { model } = this;
    const { endless, counters, standalone } = model.setup.algorithm;
    const { reductions } = this.options;
    const cycles = this.options.cycles && model.properties.liveness.length > 0;
    if (model.timed && reductions.has('zone-inclusion')) {
      const { finished, deadlock, fairCycle } = yield* this.visit(
        new ZoneInclusion(model),
        ['zone-inclusion'],
        cycles,
      );
      if (finished && !deadlock && fairCycle) yield* this.visit(model, [], true);
      return;
    }
    // A lone process has no interleavings, a shift of counters concerns every process, and an
    // endless algorithm is sure to have cycles.
    const isIrreducible =
      model.timed || standalone || counters || (cycles && endless) || reductions.size === 0;
    if (isIrreducible) yield* this.visit(model, [], cycles);
    else yield* this.runReduced(cycles);
  }

  private *runReduced(cycles: boolean): Coroutine<void> {
    const { model } = this;
    const allowed = new Set(this.options.reductions);
    if (model.setup.algorithm.endless) allowed.delete('persistent-sets');
    yield* this.visitReduced(allowed);
    if (!this.search!.finished) return;
    const needsCycles = cycles && !this.deadlock;
    const putsOff = this.used.includes('persistent-sets');
    if ((needsCycles || putsOff) && mayCycle(model)) {
      if (needsCycles) return void (yield* this.visit(model, [], true));
      allowed.delete('persistent-sets');
      yield* this.visitReduced(allowed);
    }
    // Only sleep sets visit every state, and a `sometimes` may be true in just one.
    const skipsStates = this.used.some((name) => name !== 'sleep-sets');
    if (
      this.search!.finished &&
      !this.deadlock &&
      skipsStates &&
      model.properties.unwitnessed.length > 0
    ) {
      yield* this.visitReduced(new Set(allowed.has('sleep-sets') ? ['sleep-sets'] : []));
    }
  }

  private *visitReduced(allowed: Set<ReductionName>): Coroutine<void> {
    const { model } = this;
    const { isAutomatic, threads } = this.options;
    const deadness = new Deadness(model);
    for (;;) {
      try {
        model.budget.releaseArrays();
        const { space, used, parts } = reduce(model, allowed, !isAutomatic, deadness);
        const parallel = parts && threads && new ParallelSearch(model, parts, threads);
        const knowledge = (): number =>
          model.properties.readSet.version +
          (used.includes('dead-messages') ? deadness.update() : 0);
        const before = knowledge();
        const { finished } = yield* this.visit(space, used, false, parallel);
        const reliesOnIt = used.some((name) => name !== 'sleep-sets');
        if (!finished || !reliesOnIt || before === knowledge()) return;
      } catch (error) {
        if (!(error instanceof SearchOutdated)) throw error;
        if (error.unfit) allowed.delete(error.unfit);
      }
    }
  }

  private *visit(
    space: StateSpace,
    used: readonly ReductionName[],
    cycles: boolean,
    parallel?: ParallelSearch,
  ): Coroutine<Search> {
    if (space === this.model) this.model.budget.releaseArrays();
    const search = (this.search = new Search(this.model, space, cycles));
    this.used = used;
    try {
      yield* search.run(parallel);
    } finally {
      parallel?.stop();
      this.threads = Math.max(this.threads, parallel?.used ?? 1);
      this.unsafe ||= search.unsafe;
      this.deadlock ||= search.deadlock;
      if (space === this.model) this.fairCycle = search.fairCycle;
    }
    return search;
  }
}
