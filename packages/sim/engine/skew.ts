/**
 * Uneven timing. With delays that are all alike, one process seldom gets far ahead of another, and most
 * deep bugs need just that. Here some parts of the system are a thousand times as fast as others. No one
 * way of choosing them finds every bug, so each seed chooses its own (swarm testing, Groce et al., 2012).
 */
import { Random, type ResolvedScenario } from '../../core/index.js';

/** The random stream, after those of the engine. */
const STREAM = 5;
/** One seed in so many keeps the scenario's own timing. */
const EVEN_ONE_IN = 5;
/** After so many waits for each process the timing turns even, so that the run settles as usual. */
const WAITS_PER_PROCESS = 300;

/** What has a speed of its own. */
const PARTS = [
  'process',
  'sender',
  'receiver',
  'channel',
  'channel',
  'message',
  'message',
] as const;
/** Slow, medium and fast. */
const SCALES = [1, 0.03, 0.001];
const SLOW_SHARES = { busy: [0.15, 0.3, 0.45], sparse: [0.5, 1] };
/** Some bugs need the others to keep out of the way, so now and then requests are spread over so many waits. */
const SPARSE_ONE_IN = 4;
const SPARSE_WAITS = 15;
/** How many waits for each process pass, on average, before all speeds are drawn anew. */
const PHASES = [2, 4, 16, Infinity];

/** The scenario's defaults, which nobody has chosen. Other times are kept as the least. */
export const UNCHOSEN = { delayMin: 1, hold: 10, think: 0 } as const;

const thousandths = (time: number): number => Math.round(time * 1000) / 1000;

export class Skew {
  /** A fault of a process waits for a lull, and otherwise tends to strike the process that has just moved. */
  readonly strikesInLulls: boolean;
  /** Requests come far apart, and faults come early. */
  readonly isSparse: boolean;
  private readonly part: (typeof PARTS)[number];
  private readonly waitScales: readonly number[];
  private readonly slowShare: number;
  private readonly phaseWaits: number;
  private readonly delayMin: number;
  private readonly keepsWaits: boolean;
  private readonly scales = new Map<number, number>();
  private waitsLeft: number;
  private lastSentAt = -Infinity;

  /** Nothing, if this run is to have even timing. */
  static of(scenario: ResolvedScenario, seed: number): Skew | undefined {
    if (!scenario.skew || scenario.serial) return undefined;
    const random = new Random(seed, STREAM);
    return random.below(EVEN_ONE_IN) === 0 ? undefined : new Skew(scenario, random);
  }

  private constructor(
    private readonly scenario: ResolvedScenario,
    private readonly random: Random,
  ) {
    const { nodes, delay, hold, think, script } = scenario;
    this.part = random.pick(PARTS);
    this.waitScales = random.pick([SCALES, [SCALES[1]], SCALES.slice(1)]);
    this.strikesInLulls = random.below(3) > 0;
    this.isSparse = random.below(SPARSE_ONE_IN) === 0;
    this.slowShare = random.pick(this.isSparse ? SLOW_SHARES.sparse : SLOW_SHARES.busy);
    this.phaseWaits = random.pick(PHASES) * nodes.length;
    this.waitsLeft = WAITS_PER_PROCESS * nodes.length;
    this.delayMin = delay.min === UNCHOSEN.delayMin && delay.min < delay.max ? 0 : delay.min;
    this.keepsWaits = hold !== UNCHOSEN.hold || think !== UNCHOSEN.think || script.length > 0;
  }

  /** When a message arrives. It never takes more than the longest delay. `even` is the usual time. */
  arrival(from: number, to: number, now: number, even: number): number {
    if (this.waitsLeft-- <= 0) return even;
    const { delayMin, part, scenario } = this;
    this.endPhase(from, now);
    const scale =
      part === 'process'
        ? Math.max(this.scaleOf(from), this.scaleOf(to))
        : part === 'channel'
          ? this.scaleOf((from + 1) * scenario.nodes.length + to)
          : this.scaleOf(part === 'sender' ? from : to);
    return thousandths(now + delayMin + this.wait(scale, scenario.delay.max - delayMin));
  }

  /** When a process's application acts. `longestTimer` lets it race with the timers. */
  operation(now: number, even: number, longestTimer: number): number {
    if (this.waitsLeft-- <= 0) return even;
    const longest = 2 * Math.max(this.scenario.delay.max, this.random.below(2) * longestTimer);
    const lateness = this.isSparse ? this.random.fraction() * SPARSE_WAITS * longest : 0;
    return thousandths(
      (this.keepsWaits ? even : now) +
        lateness +
        this.wait(this.random.pick(this.waitScales), longest),
    );
  }

  /** When a fault is noticed or repaired. */
  aftermath(now: number, even: number): number {
    return thousandths(now + this.wait(this.random.pick(SCALES), even - now));
  }

  /** Whether so long a silence means that all the fast parts have come to rest. */
  isLull(time: number): boolean {
    return this.waitsLeft <= 0 || time > 2 * SCALES[2] * this.scenario.delay.max;
  }

  /** A third of the waits are as long as they may be, since timeouts are tuned to that. */
  private wait(scale: number, longest: number): number {
    return Math.max(
      Math.min(0.001, longest),
      scale * longest * Math.min(1, 1.5 * this.random.fraction()),
    );
  }

  /** A lull always ends a phase, and the process that breaks it is fast in the next. */
  private endPhase(sender: number, now: number): void {
    const isLull = this.isLull(now - this.lastSentAt);
    this.lastSentAt = now;
    if (isLull && this.phaseWaits < Infinity) {
      this.scales.clear();
      if (this.part === 'process' || this.part === 'sender') this.scales.set(sender, SCALES[2]);
    } else if (this.random.fraction() * this.phaseWaits < 1) this.scales.clear();
  }

  private scaleOf(part: number): number {
    const { scales } = this;
    if (this.part === 'message') return this.drawScale();
    let scale = scales.get(part);
    if (scale === undefined) scales.set(part, (scale = this.drawScale()));
    return scale;
  }

  private drawScale(): number {
    const fraction = this.random.fraction();
    return SCALES[fraction < this.slowShare ? 0 : fraction < 1.25 * this.slowShare ? 1 : 2];
  }
}
