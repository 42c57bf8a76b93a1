/** The arithmetic of leases. */
import { QuorateError, type Option } from '../../../packages/core/index.js';

/** Leases never overlap while every clock runs within this fraction of true time. */
const DRIFT_MAX = 0.05;

/** The default lease, in longest message delays. */
export const DELAYS_PER_LEASE = 8;

/** A process that starts at time t uses no number below t times this. */
const NUMBERS_PER_TICK = 1000;

export interface Timing {
  /** The rest between two renewals. */
  beat: number;
  /** An answer that takes longer counts for nothing. */
  roundTrip: number;
  /** How long an answer is relied on. */
  lease: number;
  /** How long an answer binds its sender: a round trip and a lease on the slowest clock. */
  promise: number;
  /** The wait before standing for election. It differs by rank, so that ties do not repeat. */
  stagger: number;
}

export function timingOf(rank: number, maxDelay = 1, lease = DELAYS_PER_LEASE * maxDelay): Timing {
  const [beat, roundTrip] = [maxDelay, 2 * maxDelay + 1];
  if (lease <= beat + roundTrip) {
    const shortest = beat + roundTrip + 1;
    throw new QuorateError(
      `a lease of ${lease} ends before it is renewed. Use ${shortest} or more`,
    );
  }
  const promise = Math.ceil(((roundTrip + lease) * (1 + DRIFT_MAX)) / (1 - DRIFT_MAX));
  return { beat, roundTrip, lease, promise, stagger: rank * maxDelay + Math.ceil(maxDelay / 4) };
}

export const leaseOption: Option = {
  description: `How long a lease lasts. By default, ${DELAYS_PER_LEASE} longest message delays.`,
  accepts: 'integer',
};

/** Where a counter starts, so that it stays above whatever it reached before a restart. */
export const floorOf = (stored: unknown, startedAt = 0): number =>
  Math.max(typeof stored === 'number' ? stored : 0, Math.floor(startedAt * NUMBERS_PER_TICK));
