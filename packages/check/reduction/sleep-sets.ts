/**
 * Sleep sets. Moves of different processes commute, so most states can be reached in many orders.
 * A search needs only one of them: the first by which it would have come anyway.
 *
 * Order the paths to a state as the staged search finds them: by their number of moves within the
 * last stage, then by the stage and the path from which they entered it, then move by move. The
 * least path to a state begins with the least path to its predecessor, and every state is found
 * by its least path. A move is asleep when bringing it forward, past moves of other processes,
 * gives a lesser path to the same state. Skipping it therefore loses no state, and no state is ever
 * expanded twice. That is so for
 *
 * - a move within the stage, after a later-listed move or one that advances the stage;
 * - a job, right after a job that advances the stage further.
 *
 * A leap is asleep when all its moves are. Time, faults and the failure detector commute with nothing: they never sleep, and they wake all.
 */

const BITS = 29;
/** Stands for the moves that have no bit of their own. It is in no sleep set. */
export const NEVER_ASLEEP = 1 << BITS;

/** Gives each action a bit of the sleep set while there are bits left. The rest never sleep. */
export class SleepBits {
  /** The bits that stand for jobs. */
  jobs = 0;
  private readonly bits = new Map<string, number>();

  of(site: number, action: string): number {
    const key = `${site} ${action}`;
    if (!this.bits.has(key) && this.bits.size < BITS) this.bits.set(key, 1 << this.bits.size);
    const bit = this.bits.get(key) ?? 0;
    if (action === 'job') this.jobs |= bit;
    return bit;
  }
}
