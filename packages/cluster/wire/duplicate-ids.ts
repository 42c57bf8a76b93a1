import type { Hello } from './frame.js';

/** A duplicate that was last heard more ticks ago than this has gone. */
const MEMORY_TICKS = 2;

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
  private lostTicksLeft = 0;

  constructor(private readonly incarnation: string) {}

  /** Returns true if the duplicate echoes our incarnation, which proves that it is alive. */
  onHello(hello: Hello & { incarnation: string }, established: boolean): boolean {
    this.peerIncarnation = hello.incarnation;
    if (hello.peerIncarnation !== this.incarnation) return false;
    const older = hello.incarnation < this.incarnation;
    const losesTieBreak = established ? hello.established && !older : hello.established || older;
    if (losesTieBreak) this.lostTicksLeft = MEMORY_TICKS + 1;
    return true;
  }

  onBye(incarnation: string): void {
    if (incarnation === this.peerIncarnation) this.lostTicksLeft = 0;
  }

  tick(): void {
    if (this.lostTicksLeft > 0) this.lostTicksLeft--;
  }

  get losesTieBreak(): boolean {
    return this.lostTicksLeft > 0;
  }
}
