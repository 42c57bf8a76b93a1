import { MachineError } from '../../core/index.js';
import { specificationOf } from '../../semantics/index.js';
import type { StateSet } from '../collections/state-set.js';
import type { FailingRun, Hunter } from '../hunt/hunter.js';
import { LimitReached } from '../limits.js';
import type { Model } from '../model/model.js';
import { ZoneInclusion } from '../reduction/zone-inclusion.js';
import {
  attachPath,
  replayAndVerify,
  replayRun,
  type Counterexample,
} from '../report/counterexample.js';
import { fairCycle } from '../search/cycles.js';
import type { Finding } from '../search/exploration.js';
import { FailureOnPath, shortestPath, type Path, type PathOptions } from '../search/paths.js';
import { atMost, type Coroutine } from '../time-slicing.js';
import { Shrinker } from './shrink.js';

/** From the gravest on. */
const KINDS: readonly Finding['kind'][] = ['unsafe', 'deadlock', 'cycle'];
/** What the search for a shortest way may take, and then the shrinking of a longer one. */
const SLICES = { shortest: 500, shrinking: 250 } as const;

/** Keeps the gravest counterexample that any stage has found, and at the end makes it short. */
export class Explanation {
  /** Live actors have repeated it. */
  best: Counterexample | undefined;
  kind: Finding['kind'] | undefined;
  /** No counterexample to a property of its kind has fewer moves. */
  isShortest = false;
  /** The states in which a search has found that a fair cycle can be entered. */
  private component: StateSet | undefined;

  /** Unless it `isBrief`, it looks for a shortest way for as long as that takes. */
  constructor(
    private readonly isBrief: boolean,
    private readonly onViolation?: (violation: Counterexample['violation']) => void,
  ) {}

  offerRun(model: Model, run: FailingRun): void {
    const { kind, cycleStart } = run.violation;
    const own = kind === 'safety' ? 'unsafe' : cycleStart === undefined ? 'deadlock' : 'cycle';
    if (this.isGraver(own)) this.announce(own, replayRun(model.setup.algorithm, run));
  }

  /** A search's cycle replaces a run's, since it has no needless rounds. */
  *offerPath(model: Model, { kind, path, component }: Finding): Coroutine<void> {
    if (!this.isGraver(kind) && !(kind === 'cycle' && this.kind === kind)) return;
    this.component = component;
    this.announce(kind, yield* this.confirm(model, path));
  }

  /** Breadth first, so that a way to an unsafe state is a shortest one. */
  *findUnsafe(model: Model, options: PathOptions): Coroutine<void> {
    yield* this.findShortest(model, 'unsafe', options);
  }

  /** A machine has failed in a search. Breadth first it does so again, with a path, unless a violation is nearer. */
  *findFailure(model: Model, failure: MachineError): Coroutine<void> {
    const kind = model.properties.safety.length > 0 ? 'unsafe' : 'deadlock';
    if (!(failure instanceof FailureWithPath)) yield* this.briefly(this.findShortest(model, kind));
    if (!this.best) throw failure;
  }

  *shorten(model: Model, hunter: Hunter | undefined): Coroutine<void> {
    const { kind, component } = this;
    if (this.isShortest) return;
    if (kind !== 'cycle' || component) yield* this.briefly(this.findShortest(model, kind!));
    if (this.isShortest || component || !hunter) return;
    const { scenario, steps, violation } = this.best!.trace;
    const run = { scenario: { ...scenario, skew: true }, steps, violation: violation! };
    const shrinker = new Shrinker(hunter, run, { keepsScenario: true });
    try {
      yield* atMost(SLICES.shrinking, shrinker.shrink());
    } finally {
      if (shrinker.best !== run) this.best = replayRun(model.setup.algorithm, shrinker.best);
    }
  }

  private isGraver(kind: Finding['kind']): boolean {
    return this.kind === undefined || KINDS.indexOf(kind) < KINDS.indexOf(this.kind);
  }

  private announce(kind: Finding['kind'], counterexample: Counterexample): void {
    const isNews = kind !== this.kind;
    [this.kind, this.best] = [kind, counterexample];
    if (kind !== 'cycle') this.component = undefined;
    if (isNews) this.onViolation?.(counterexample.violation);
  }

  private *briefly(work: Coroutine<void>): Coroutine<void> {
    try {
      yield* atMost(this.isBrief ? SLICES.shortest : Infinity, work);
    } catch (error) {
      if (!(error instanceof LimitReached)) throw error;
    }
  }

  private *findShortest(
    model: Model,
    kind: Finding['kind'],
    options: PathOptions = {},
  ): Coroutine<void> {
    const isUnmet = (state: Int32Array): boolean => model.properties.unmet(state) !== undefined;
    const goals = {
      unsafe: (state: Int32Array) => model.isUnsafe(state),
      deadlock: (state: Int32Array) => model.expand(state).isTerminal && isUnmet(state),
      cycle: (state: Int32Array) => this.component!.indexOf(state) >= 0,
    };
    const space =
      model.timed && this.isBrief && kind !== 'cycle' ? new ZoneInclusion(model, 'drop') : model;
    try {
      const path = yield* shortestPath(model, model.startsWithinBounds(), goals[kind], {
        ...options,
        space,
      });
      if (!path) return;
      if (kind !== 'cycle') this.component = undefined;
      [this.kind, this.best] = [kind, yield* this.confirm(model, path)];
      this.isShortest = kind !== 'cycle';
    } catch (error) {
      if (!(error instanceof FailureOnPath)) throw error;
      const { message, cause } = attachPath(model, error);
      throw new FailureWithPath(message, { cause });
    }
  }

  private *confirm(model: Model, path: Path): Coroutine<Counterexample> {
    const cycle = this.component && (yield* fairCycle(model, this.component, path.states.at(-1)!));
    audit(model);
    return replayAndVerify(model, path, cycle);
  }
}

class FailureWithPath extends MachineError {}

/** Tests what a search has taken on trust. */
export function audit({ setup, builder }: Model): void {
  for (const claim of specificationOf(setup).claims) claim.assertPure();
  if (builder.counters?.used) builder.counters.audit();
}
