import {
  canonicalJson,
  FAULT_KINDS,
  Setup,
  type Fault,
  type FaultKind,
  type MovePattern,
  type ScheduledFault,
  type Verdict,
  type Violation,
} from '../../core/index.js';
import { Chaos } from './fault-injector.js';
import { Engine, type EngineOptions } from '../engine/engine.js';
import { explain } from '../analysis/explain.js';
import { obstacleTo, strike, strikeMessage } from '../engine/faults.js';
import type { Breach } from '../engine/judge.js';
import { isFault, matches } from './patterns.js';
import type { Envelope, Mishap, Pending } from '../engine/pending.js';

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

/** Drawn faults are spread over a fault-free run, or over this many steps of it. */
const HORIZON_MAX = 100_000;
const horizons = new WeakMap<Setup, number>();

/** Lets the seed choose the moves of an engine, and knows when the run is over. */
export class Run {
  readonly engine: Engine;
  ending: Ending | undefined;
  /** The time since which every liveness property has held, in an endless algorithm. */
  steadySince: number | undefined;
  private unsafe: Violation | undefined;
  private chaos: Chaos | undefined;
  private hasBudgets: boolean;
  private readonly spent: Partial<Record<FaultKind, number>> = {};
  private readonly mishaps = new Set<Mishap>();
  /** Losses, duplicates and premature timeouts that wait for a match. */
  private readonly traps: MovePattern[] = [];
  private lastProgress = { step: 0, time: 0 };
  private readonly patience: number;

  constructor(
    private readonly setup: Setup,
    private readonly options: EngineOptions,
  ) {
    const { schedule, faults } = setup.scenario;
    this.engine = new Engine(setup, options);
    this.hasBudgets = FAULT_KINDS.some((kind) => kind in faults);
    this.patience = Math.max(100_000, 10 * setup.members.length ** 2);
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
      const ending = this.endingBefore(item);
      if (this.hasBudgets && this.drawFault(ending === 'quiet' || ending === 'settled')) continue;
      this.ending = ending;
      if (ending || !item || (this.traps.length > 0 && this.springTrap(item))) continue;
      if (item.time > engine.now) engine.now = item.time;
      if (item.kind === 'fault') this.befall(item);
      else this.perform(item);
    }
    return engine.steps > before;
  }

  perform(item: Pending): void {
    if (item.kind === 'timeout' && item.time > this.engine.now) this.spend('early');
    this.engine.perform(item);
    this.judge(item.kind === 'application');
  }

  strike(fault: Fault): void {
    // A replay makes the scheduled faults itself, and they must not strike twice.
    const same = canonicalJson({ ...fault, at: this.engine.now });
    const twin = [...this.mishaps].find((mishap) => canonicalJson(mishap.fault) === same);
    if (twin) this.close(twin);
    else if (fault.kind !== 'resume') this.spend(fault.kind);
    this.inflict(fault);
  }

  strikeMessage(kind: 'loss' | 'duplicate', victim: Envelope): void {
    const move = this.engine.moveOf(victim);
    const twin = [...this.mishaps].find(
      ({ time, fault }) => time <= this.engine.now && fault.kind === kind && matches(fault, move),
    );
    if (twin) this.close(twin);
    else this.spend(kind);
    strikeMessage(this.engine, kind, victim);
    this.judge(true);
  }

  /** From now on no fault happens unless the caller makes it, but for the end of a pause. */
  forgoFaults(): void {
    this.hasBudgets = false;
    for (const mishap of this.mishaps) if (mishap.fault.kind !== 'resume') this.close(mishap);
  }

  /** The first item on the agenda that can happen. */
  next(): Pending | Mishap | undefined {
    const { agenda, nodes } = this.engine;
    for (let item = agenda.first(); item; item = agenda.first()) {
      if (item.kind === 'fault' || nodes[item.node].status !== 'paused') return item;
      agenda.removeFirst();
      nodes[item.node].parked.push(item);
    }
    return undefined;
  }

  outcome(): Outcome {
    if (this.unsafe) return { verdict: 'violated', ending: 'unsafe', violation: this.unsafe };
    const ending = this.ending ?? this.endingBefore(this.next());
    const unmet = this.engine.judge.unmet();
    const violation = unmet && this.explain(unmet);
    const resumable = this.engine.nodes.some(({ status }) => status === 'paused');
    if (violation && ending === 'quiet' && !resumable) {
      return { verdict: 'violated', ending, violation };
    }
    if (violation) return { verdict: 'incomplete', ending, waiting: violation.explanation };
    const done = ending && ending !== 'restless' && this.workIsDone();
    return { verdict: done ? 'holds' : 'incomplete', ending };
  }

  explain(breach: Breach): Violation {
    return explain(this.setup, breach, this.engine.world(breach.section));
  }

  private endingBefore(item: Pending | Mishap | undefined): Ending | undefined {
    if (!item) return 'quiet';
    const { engine, setup, steadySince, lastProgress } = this;
    const { until, delay } = setup.scenario;
    if (item.time > (until.time ?? Infinity) || engine.steps >= (until.steps ?? Infinity)) {
      return 'until';
    }
    if (until.time !== undefined || until.steps !== undefined) return undefined;
    const { endless } = setup.algorithm;
    if (endless && steadySince !== undefined && this.mishaps.size === 0) {
      const settle = endless === true ? 0 : endless.settle * delay.max;
      const calm = engine.now - Math.max(steadySince, lastProgress.time) >= settle;
      const judged = endless === true || item.time > engine.now;
      if (calm && judged && this.workIsDone()) return 'settled';
    }
    if (engine.steps - lastProgress.step < this.patience) return undefined;
    if (this.mishaps.size === 0 && this.workIsDone()) return 'restless';
    this.lastProgress.step = engine.steps;
    return undefined;
  }

  private workIsDone(): boolean {
    return this.engine.nodes.every(
      (node) => !node.errand && !node.ready && node.draws.length === 0 && !node.detections?.size,
    );
  }

  private judge(progress: boolean): void {
    const { engine } = this;
    if (progress) this.lastProgress = { step: engine.steps, time: engine.now };
    const breach = engine.judge.inspect();
    if (breach) this.unsafe ??= this.explain(breach);
    this.ending = this.unsafe && 'unsafe';
    const { endless } = this.setup.algorithm;
    // Settling is measured in time, so one look at the end of each instant is enough.
    if (!endless || (endless !== true && engine.agenda.first()?.time === engine.now)) return;
    this.steadySince = engine.judge.unmet() ? undefined : (this.steadySince ?? engine.now);
  }

  private spend(kind: FaultKind): void {
    this.spent[kind] = (this.spent[kind] ?? 0) + 1;
  }

  private inflict(fault: Fault): void {
    strike(this.engine, fault);
    this.judge(true);
  }

  private schedule(faults: readonly ScheduledFault[]): void {
    for (const fault of faults) {
      // At equal times, faults come first, even before a draw.
      const rank = this.engine.nextRank() - Number.MAX_SAFE_INTEGER;
      const mishap: Mishap = { kind: 'fault', time: fault.at, rank, closed: false, fault };
      this.mishaps.add(mishap);
      this.engine.agenda.add(mishap);
    }
  }

  private close(mishap: Mishap): void {
    mishap.closed = true;
    this.mishaps.delete(mishap);
  }

  private befall(mishap: Mishap): void {
    this.close(mishap);
    const fault: Fault | MovePattern = { ...mishap.fault };
    delete (fault as Partial<ScheduledFault>).at;
    if (!isFault(fault)) this.traps.push(fault);
    else if (!obstacleTo(this.engine, fault)) this.inflict(fault);
  }

  private springTrap(next: Pending | Mishap): boolean {
    const { engine, traps } = this;
    for (const [index, trap] of traps.entries()) {
      const armed = trap.kind === 'timeout' && this.prematureAlarms();
      const victim = (armed || [next]).find(
        (item): item is Pending => item.kind !== 'fault' && matches(trap, engine.moveOf(item)),
      );
      if (!victim) continue;
      traps.splice(index, 1);
      if (victim.kind === 'deliver') {
        engine.now = Math.max(engine.now, victim.time);
        strikeMessage(engine, trap.kind === 'loss' ? 'loss' : 'duplicate', victim);
      } else {
        engine.perform(victim);
      }
      this.judge(true);
      return true;
    }
    return false;
  }

  private prematureAlarms(): Pending[] {
    const { nodes, now } = this.engine;
    const running = nodes.filter((node) => node.status === 'up' && node.draws.length === 0);
    return running.flatMap((node) => node.alarms.filter(({ time }) => time > now));
  }

  private drawFault(ending: boolean): boolean {
    if (!this.chaos) {
      this.chaos = new Chaos(this.engine, this.options.seed, this.horizon(), this.spent);
      this.schedule(this.chaos.opening());
      return true;
    }
    const faults = this.chaos.draw(ending);
    if (faults) this.schedule(faults);
    return faults !== undefined;
  }

  /** The same for every seed, so that `run` repeats any seed of a sweep. */
  private horizon(): number {
    const { setup, options } = this;
    if (!horizons.has(setup)) {
      const calm = new Setup(setup.algorithm, { ...setup.scenario, faults: {} });
      const rehearsal = new Run(calm, { spawn: options.spawn, seed: 0, observers: [] });
      while (rehearsal.engine.steps < HORIZON_MAX && rehearsal.advance());
      horizons.set(setup, rehearsal.engine.steps + 1);
    }
    return horizons.get(setup)!;
  }
}
