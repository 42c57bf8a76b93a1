import type { Hello } from './frame.js';
import { EXPIRY_TICKS } from './ticks.js';

/** A tie-break is lost only to a duplicate that was heard within this many ticks. */
const RECENT_TICKS = 2;

/**
 * Decides which of two live nodes with one id must stop.
 *
 * The node that is connected to the peers stays. If neither is, the older node stays. If both
 * believe they are, the older one was paused and its peers have moved on, so the younger stays.
 * No node stops during its first lease, because a page that rejoins briefly overlaps with itself.
 */
export class DuplicateIdDetector {
  /** The incarnation of the other node, which our own hellos echo. */
  peerIncarnation = '';
  private silentTicks = Infinity;
  private outranked = false;

  constructor(private readonly incarnation: string) {}

  /** Returns true if the duplicate echoes our incarnation, which proves that it is alive. */
  onHello(hello: Hello & { incarnation: string }, established: boolean): boolean {
    this.peerIncarnation = hello.incarnation;
    if (hello.peerIncarnation !== this.incarnation) return false;
    const older = hello.incarnation < this.incarnation;
    this.silentTicks = 0;
    this.outranked =
      !hello.leaving && (established ? hello.established && !older : hello.established || older);
    return true;
  }

  onBye(incarnation: string): void {
    if (incarnation === this.peerIncarnation) this.silentTicks = Infinity;
  }

  tick(): void {
    this.silentTicks++;
  }

  /** Another node with this id may still hold something. */
  get present(): boolean {
    return this.silentTicks < EXPIRY_TICKS;
  }

  get losesTieBreak(): boolean {
    return this.outranked && this.silentTicks <= RECENT_TICKS;
  }
}
