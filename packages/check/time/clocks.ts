/**
 * Each running timer and each message in flight has a clock. It starts at minus the delay and runs
 * up to 0, when the timer must fire or the message must have arrived.
 */

/** Clocks count in the simulator's own resolution, so that they are integers. */
export const UNITS_PER_TIME = 1000;

/** The starting value of a clock. */
export const clockFor = (delay: number): number => 0 - Math.round(delay * UNITS_PER_TIME);

/** What one move asks of the clocks and does to them. Clocks are numbered from 1. */
export interface Timing {
  /** The clocks that must be at 0, and those that must be below it. */
  readonly due: number[];
  readonly notDue: number[];
  /** The clock of the message that it delivers, or 0. */
  delivered: number;
  /** For each clock after the move: the number that it had before or else, at most 0, its value. */
  sources: number[];
  /** How many of those, from the first on, have upper bounds that matter. */
  bounded: number;
  /** No time may pass after the move. */
  urgent: boolean;
}
