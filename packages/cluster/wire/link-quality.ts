import type { Pong } from './frame.js';
import { TICKS_PER_LEASE } from './ticks.js';

export const steadyNow = (): number => Math.floor(performance.now());

/** What pings have shown of one peer: the round trip, and how its wall clock differs from ours. */
export class LinkQuality {
  /** The peer's wall clock minus ours. It errs low, by the delay of one message at most. */
  clockOffsetMs: number | undefined;
  /** The last two round trips. */
  private samples: number[] = [];
  private sampledAt = -Infinity;
  private unansweredTicks = 0;

  constructor(private readonly roundTripMaxMs: number) {}

  /** Returns true if this is the first slow answer, which another ping should confirm. */
  onPong({ sentAt, wallClock }: Pong): boolean {
    this.unansweredTicks = 0;
    this.clockOffsetMs = wallClock - Date.now();
    // One pause at either end delays every ping that is under way, and must count only once.
    if (sentAt < this.sampledAt) return false;
    this.sampledAt = steadyNow();
    const roundTrip = this.sampledAt - sentAt;
    this.samples = [...this.samples.slice(-1), roundTrip];
    return roundTrip > this.roundTripMaxMs && this.slowMs === undefined;
  }

  /** Called at each tick in which the peer is heard. */
  tick(): void {
    this.unansweredTicks++;
  }

  /** The round trip, if it is longer than the algorithm can work with. */
  get slowMs(): number | undefined {
    const shorter = this.samples.length < 2 ? 0 : Math.min(...this.samples);
    return shorter > this.roundTripMaxMs ? shorter : undefined;
  }

  get oneWay(): boolean {
    return this.unansweredTicks > TICKS_PER_LEASE;
  }
}
