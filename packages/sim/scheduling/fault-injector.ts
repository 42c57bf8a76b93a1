import { Random, type Fault, type FaultKind, type ScheduledFault } from '../../core/index.js';
import { STREAM, type Engine } from '../engine/engine.js';

/** These strike at a drawn step. `recover` and `heal` follow the fault that they undo. */
const SPONTANEOUS = [
  'loss',
  'duplicate',
  'crash',
  'restart',
  'pause',
  'partition',
  'early',
] as const;

/** An outage lasts from one to this many longest delays, and short ones are the most likely. */
const OUTAGE_DELAYS_MAX = 100;

/** Spends a scenario's fault budgets at moments drawn from the seed. */
export class Chaos {
  /** The latest first. */
  private readonly plan: { step: number; kind: (typeof SPONTANEOUS)[number] }[] = [];
  private readonly random: Random;
  private readonly repairs: Record<'recover' | 'heal', number>;

  /** `horizon` is about how many steps the run will take, and `spent` lists faults that are past. */
  constructor(
    private readonly engine: Engine,
    seed: number,
    horizon: number,
    spent: Partial<Record<FaultKind, number>>,
  ) {
    const left = (kind: FaultKind): number =>
      (engine.setup.scenario.faults[kind] ?? 0) - (spent[kind] ?? 0);
    this.random = new Random(seed, STREAM.faults);
    for (const kind of SPONTANEOUS) {
      for (let count = left(kind); count > 0; count--) {
        this.plan.push({ kind, step: this.random.below(horizon) });
      }
    }
    this.plan.sort((a, b) => b.step - a.step);
    this.repairs = { recover: left('recover'), heal: left('heal') };
  }

  /** The recoveries of those who are down already. */
  opening(): ScheduledFault[] {
    const down = this.engine.nodes.filter(({ status }) => status === 'crashed');
    return down.flatMap(({ id }) => this.repair({ kind: 'recover', node: id }));
  }

  /** The next fault, with its repair, if its step has come or the run would otherwise end. */
  draw(ending: boolean): ScheduledFault[] | undefined {
    const next = this.plan.at(-1);
    if (!next || (!ending && next.step > this.engine.steps)) return undefined;
    const { kind } = this.plan.pop()!;
    const { now: at, nodes } = this.engine;
    if (kind === 'loss' || kind === 'duplicate') return [{ kind, at }];
    if (kind === 'early') return [{ kind: 'timeout', at }];
    if (kind === 'partition')
      return [{ ...this.partition(), at }, ...this.repair({ kind: 'heal' })];
    const victims = nodes.filter(({ status }) => status === 'up');
    if (victims.length === 0) return [];
    const node = this.random.pick(victims).id;
    if (kind === 'restart') return [{ kind, node, at }];
    const undo: Fault = { kind: kind === 'crash' ? 'recover' : 'resume', node };
    return [{ kind, node, at }, ...this.repair(undo)];
  }

  private partition(): Fault {
    const ids = [...this.engine.setup.members];
    const size = 1 + this.random.below(Math.floor(ids.length / 2));
    const nodes = Array.from({ length: size }, () => ids.splice(this.random.below(ids.length), 1));
    const oneWay = this.random.below(4) === 0;
    return {
      kind: 'partition',
      nodes: nodes.flat().sort((a, b) => a - b),
      ...(oneWay && { oneWay }),
    };
  }

  private repair(fault: Fault): ScheduledFault[] {
    const { kind } = fault;
    if ((kind === 'recover' || kind === 'heal') && this.repairs[kind]-- <= 0) return [];
    const { now, setup } = this.engine;
    const fraction = this.random.fraction();
    const delays = 1 + (OUTAGE_DELAYS_MAX - 1) * fraction * fraction * fraction;
    return [{ ...fault, at: Math.ceil(now + delays * setup.scenario.delay.max) }];
  }
}
