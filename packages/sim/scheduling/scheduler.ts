import {
  canonicalJson,
  Setup,
  type Fault,
  type FaultKind,
  type Id,
  type MovePattern,
  type ScheduledFault,
  type Verdict,
  type Violation,
} from '../../core/index.js';
import { FaultInjector } from './fault-injector.js';
import { Engine, type EngineOptions } from '../engine/engine.js';
import { isOptional } from '../engine/choices.js';
import { explain } from '../analysis/explain.js';
import { whyDisabled, applyFault, applyMessageFault } from '../engine/faults.js';
import { interruptsStep, isRunning, type Claim } from '../../semantics/index.js';
import { isFault, matches } from './patterns.js';
import type { Envelope, PendingFault, Pending } from '../engine/pending.js';

/** Why a run has ended. */
export type Ending =
  /** A safety property broke. */
  | 'unsafe'
  /** Nothing is left to happen. */
  | 'quiet'
  /** An endless algorithm has done its work. */
  | 'settled'
  /** The scenario's `until`. */
  | 'until'
  /** It kept moving, with no application event or fault, for longer than any algorithm needs. */
  | 'restless';

export interface Outcome {
  verdict: Verdict;
  /** Absent while the run can go on. */
  ending?: Ending;
  violation?: Violation;
  /** For an `incomplete` run: who was still waiting for what. */
  waiting?: string;
}

/** A plain machine may poll for ever. Its run ends so many steps after the last outside event. */
const STANDALONE_IDLE_STEPS = 200;

const WAITING_STEPS_PER_PROCESS = 500;
/** What must be true again and again must still be so this long after the last request or fault. */
const RECURRENCE_STEPS_PER_PROCESS = 20;

/** Drawn faults are spread over a fault-free run, or over this many steps of it. */
const EXPECTED_STEPS_MAX = 100_000;
const expectedStepsOf = new WeakMap<Setup, number>();

/** Lets the seed choose the moves of an engine, and knows when the run is over. */
export class Scheduler {
  readonly engine: Engine;
  ending: Ending | undefined;
  /** The time since which every liveness property has held, in an endless algorithm. */
  steadySince: number | undefined;
  /** A machine has thrown in the middle of a move, so what is left undone proves nothing. */
  hasFailed = false;
  /** The step at which the run could first have settled, since its last progress. */
  private settledAt: number | undefined;
  private unsafe: Violation | undefined;
  private injector: FaultInjector | undefined;
  private hasBudgets: boolean;
  private readonly spent: Partial<Record<FaultKind, number>> = {};
  private readonly pendingFaults = new Set<PendingFault>();
  /** Losses, duplicates and premature timeouts that wait for a match. */
  private readonly armedFaults: MovePattern[] = [];
  private lastProgress = { step: 0, time: 0 };
  private readonly idleStepsMax: number;

  constructor(
    private readonly setup: Setup,
    private readonly options: EngineOptions & { stopAtViolation?: boolean },
  ) {
    const { schedule, faults } = setup.scenario;
    this.engine = new Engine(setup, options);
    this.hasBudgets = Object.keys(faults).some((key) => key !== 'reorder');
    this.idleStepsMax = setup.algorithm.standalone
      ? STANDALONE_IDLE_STEPS
      : Math.max(100_000, 10 * setup.members.length ** 2);
    this.schedule(schedule);
    this.engine.begin();
    this.judge(false);
  }

  /** Makes the next move. Returns false if the run is over. */
  advance(): boolean {
    const { engine } = this;
    const before = engine.steps;
    while (!this.ending && engine.steps === before) {
      const item = this.next();
      let ending = this.endingBefore(item);
      if (ending === 'settled') ending = this.endingOnceSettled();
      if (this.hasBudgets && this.drawFault(ending === 'quiet' || ending === 'settled')) continue;
      this.ending = ending;
      if (ending || !item || (this.armedFaults.length > 0 && this.triggerArmedFault(item)))
        continue;
      if (item.time > engine.now) engine.now = item.time;
      if (item.kind === 'fault') this.fireScheduledFault(item);
      else this.perform(item);
    }
    return engine.steps > before;
  }

  perform(item: Pending): void {
    if (item.kind === 'timeout' && item.time > this.engine.now) this.spend('early');
    this.hasFailed = true;
    this.engine.perform(item);
    this.hasFailed = false;
    this.judge(item.kind === 'application');
  }

  injectFault(fault: Fault): void {
    // In the seed's run, the scheduled faults before this one came and found nothing to strike.
    const due = [...this.pendingFaults].filter(({ time }) => time <= this.engine.now);
    for (const pending of due.sort((a, b) => a.time - b.time)) {
      if (!isFault(pending.fault)) continue;
      if (!whyDisabled(this.engine, pending.fault)) break;
      this.close(pending);
    }
    // A replay makes the scheduled faults itself, and they must not strike twice.
    const same = canonicalJson({ ...fault, lost: undefined, at: this.engine.now });
    const scheduled = [...this.pendingFaults].find(
      (pending) => canonicalJson(pending.fault) === same,
    );
    if (scheduled) this.close(scheduled);
    else if (fault.kind !== 'resume') this.spend(fault.kind);
    this.applyFault(fault);
  }

  injectMessageFault(kind: 'loss' | 'duplicate', victim: Envelope): void {
    const move = this.engine.moveOf(victim);
    const scheduled = [...this.pendingFaults].find(
      ({ time, fault }) => time <= this.engine.now && fault.kind === kind && matches(fault, move),
    );
    if (scheduled) this.close(scheduled);
    else this.spend(kind);
    applyMessageFault(this.engine, kind, victim);
    this.judge(true);
  }

  /** From now on no fault happens unless the caller makes it, but for the end of a pause. */
  forgoFaults(): void {
    this.hasBudgets = false;
    for (const pending of this.pendingFaults)
      if (pending.fault.kind !== 'resume') this.close(pending);
  }

  /** Passes over the scheduled faults that come next and can strike nothing, as the seed's run did. */
  skipVoidFaults(): void {
    const { engine } = this;
    for (
      let item = this.next();
      item?.kind === 'fault' && !this.endingBefore(item);
      item = this.next()
    ) {
      if (isFault(item.fault) && item.time >= engine.now && !whyDisabled(engine, item.fault))
        return;
      engine.now = Math.max(engine.now, item.time);
      this.close(item);
    }
  }

  /** The first item on the queue that can happen. */
  next(): Pending | PendingFault | undefined {
    const { queue, nodes } = this.engine;
    for (let item = queue.first(); item; item = queue.first()) {
      if (item.kind === 'fault' || nodes[item.node].process.status !== 'paused') return item;
      queue.removeFirst();
      nodes[item.node].parked.push(item);
    }
    return undefined;
  }

  outcome(): Outcome {
    if (this.unsafe) return { verdict: 'violated', ending: 'unsafe', violation: this.unsafe };
    if (this.hasFailed) return { verdict: 'incomplete' };
    const next = this.next();
    // Outside events may stop at any point, so a run with nothing else to come may be over.
    const mayBeOver = next && isOptional(next) && this.engine.queue.list().every(isOptional);
    const ending = this.ending ?? this.endingBefore(mayBeOver ? undefined : next);
    const unmet = this.engine.properties.unmet(this.dueBy(ending));
    const violation = unmet && this.explain(unmet);
    const resumable = this.engine.nodes.some(({ process }) => process.status === 'paused');
    if (violation && ending === 'quiet' && !resumable) {
      return { verdict: 'violated', ending, violation };
    }
    if (violation) return { verdict: 'incomplete', ending, waiting: violation.explanation };
    const done =
      ending && ending !== 'restless' && ((ending === 'quiet' && mayBeOver) || this.workIsDone());
    return { verdict: done ? 'holds' : 'incomplete', ending };
  }

  /** `waiting` narrows a `leadsTo` down to some of the processes that wait. */
  explain(claim: Claim, waiting?: readonly Id[]): Violation {
    const { properties } = this.engine;
    const world = properties.world(claim.section, claim.seesCrashed);
    return explain(this.setup, claim, world, { waiting, step: properties.wrongStep(claim) });
  }

  /** At this ending, what recurs is overdue if it has been false since this step. */
  private dueBy(ending: Ending | undefined): number {
    const { endless, standalone } = this.setup.algorithm;
    if (endless && ending === 'settled') return -1;
    const goesOn = endless ?? standalone ?? this.setup.scenario.forever;
    return goesOn && ending !== 'quiet' ? this.engine.steps / 2 : Infinity;
  }

  /** A run that could settle goes on until all that must recur has been true once more. */
  private endingOnceSettled(): Ending | undefined {
    const { engine, lastProgress } = this;
    if (!this.setup.algorithm.endless || !engine.properties.hasRecurring) return 'settled';
    const soonest = lastProgress.step + RECURRENCE_STEPS_PER_PROCESS * engine.nodes.length;
    const since = (this.settledAt ??= Math.max(engine.steps, soonest));
    if (engine.steps >= since && !engine.properties.starved(since)) return 'settled';
    return engine.steps - since < this.idleStepsMax ? undefined : 'restless';
  }

  private endingBefore(item: Pending | PendingFault | undefined): Ending | undefined {
    if (!item) return 'quiet';
    const { engine, setup, steadySince, lastProgress } = this;
    const { until, delay } = setup.scenario;
    if (item.time > (until.time ?? Infinity) || engine.steps >= (until.steps ?? Infinity)) {
      return 'until';
    }
    if (until.time !== undefined || until.steps !== undefined) return undefined;
    const { endless } = setup.algorithm;
    if (endless && steadySince !== undefined && this.pendingFaults.size === 0) {
      const settle = endless === true ? 0 : endless.settle * delay.max;
      const calm = engine.now - Math.max(steadySince, lastProgress.time) >= settle;
      const judged = endless === true || item.time > engine.now;
      if (calm && judged && this.workIsDone() && !this.mayYetServe()) return 'settled';
    }
    if (engine.steps - lastProgress.step < this.idleStepsMax) return undefined;
    if (this.pendingFaults.size === 0 && this.workIsDone())
      return setup.algorithm.standalone ? 'settled' : 'restless';
    this.lastProgress.step = engine.steps;
    return undefined;
  }

  /** No liveness property need be among those judged, so a waiting request keeps the run going too. */
  private mayYetServe(): boolean {
    const { engine, lastProgress } = this;
    return (
      engine.steps - lastProgress.step < WAITING_STEPS_PER_PROCESS * engine.nodes.length &&
      engine.nodes.some(({ process }) => process.status === 'up' && process.hasOperationsLeft)
    );
  }

  private workIsDone(): boolean {
    return this.engine.nodes.every(
      (node) => !node.operation && !node.ready && node.draws.length === 0 && !node.detections?.size,
    );
  }

  private judge(progress: boolean): void {
    const { engine } = this;
    if (progress) this.lastProgress = { step: engine.steps, time: engine.now };
    if (progress) this.settledAt = undefined;
    const claim = engine.properties.judge(engine.steps);
    if (claim) this.unsafe ??= this.explain(claim);
    this.ending = this.options.stopAtViolation === false ? undefined : this.unsafe && 'unsafe';
    const { endless } = this.setup.algorithm;
    // Settling is measured in time, so one look at the end of each instant is enough.
    if (!endless || (endless !== true && engine.queue.first()?.time === engine.now)) return;
    this.steadySince = engine.properties.unmet(-1) ? undefined : (this.steadySince ?? engine.now);
  }

  private spend(kind: FaultKind): void {
    this.spent[kind] = (this.spent[kind] ?? 0) + 1;
  }

  private applyFault(fault: Fault): void {
    applyFault(this.engine, fault);
    this.judge(true);
  }

  private schedule(faults: readonly ScheduledFault[], partialSends = false): void {
    for (const fault of faults) {
      // At equal times, faults come first, even before a draw.
      const tieBreak = this.engine.nextTieBreak() - Number.MAX_SAFE_INTEGER;
      const pending: PendingFault = {
        kind: 'fault',
        time: fault.at,
        tieBreak,
        removed: false,
        fault,
        interrupts: interruptsStep({ kind: fault.kind, partialSends }),
      };
      this.pendingFaults.add(pending);
      this.engine.queue.add(pending);
    }
  }

  private close(pending: PendingFault): void {
    pending.removed = true;
    this.pendingFaults.delete(pending);
  }

  private fireScheduledFault(pending: PendingFault): void {
    this.close(pending);
    const fault: Fault | MovePattern = { ...pending.fault };
    delete (fault as Partial<ScheduledFault>).at;
    if (!isFault(fault)) this.armedFaults.push(fault);
    else if (!whyDisabled(this.engine, fault)) {
      this.applyFault(pending.interrupts ? this.injector!.interrupted(fault) : fault);
    }
  }

  private triggerArmedFault(next: Pending | PendingFault): boolean {
    const { engine, armedFaults } = this;
    for (const [index, pattern] of armedFaults.entries()) {
      const armed = pattern.kind === 'timeout' && this.prematureTimers();
      const victim = (armed || [next]).find(
        (item): item is Pending => item.kind !== 'fault' && matches(pattern, engine.moveOf(item)),
      );
      if (!victim) continue;
      armedFaults.splice(index, 1);
      if (victim.kind === 'deliver') {
        engine.now = Math.max(engine.now, victim.time);
        applyMessageFault(engine, pattern.kind === 'loss' ? 'loss' : 'duplicate', victim);
      } else {
        engine.perform(victim);
      }
      this.judge(true);
      return true;
    }
    return false;
  }

  private prematureTimers(): Pending[] {
    const { nodes, now } = this.engine;
    const running = nodes.filter(({ process }) => isRunning(process));
    return running.flatMap((node) => node.timers.filter(({ time }) => time > now));
  }

  private drawFault(ending: boolean): boolean {
    if (!this.injector) {
      this.injector = new FaultInjector(
        this.engine,
        this.options.seed,
        this.expectedSteps(),
        this.spent,
      );
      this.schedule(this.injector.opening());
      return true;
    }
    const faults = this.injector.draw(ending);
    if (faults) this.schedule(faults, this.setup.scenario.partialSends);
    return faults !== undefined;
  }

  /** The same for every seed, so that `run` repeats any seed of a sweep. */
  private expectedSteps(): number {
    const { setup, options } = this;
    if (!expectedStepsOf.has(setup)) {
      const calm = new Setup(setup.algorithm, { ...setup.scenario, faults: {}, skew: false });
      const dryRun = new Scheduler(calm, { interpret: options.interpret, seed: 0, observers: [] });
      while (dryRun.engine.steps < EXPECTED_STEPS_MAX && dryRun.advance());
      expectedStepsOf.set(setup, dryRun.engine.steps + 1);
    }
    return expectedStepsOf.get(setup)!;
  }
}
