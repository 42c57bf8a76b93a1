import type { Hello } from './frame.js';

/** A twin that was last heard more ticks ago than this has gone. */
const MEMORY_TICKS = 2;

/**
 * Decides which of two live nodes with one id must stop.
 *
 * The one that the peers listen to stays. If that is neither, the older one stays. If both think
 * so, the older one was paused and its peers have moved on, so the younger stays. Nobody stops
 * within its first lease, because a page that leaves and joins again overlaps with itself.
 */
export class Twins {
  /** The incarnation of the other node, which our own hellos echo. */
  heard = '';
  private outrankedFor = 0;

  constructor(private readonly incarnation: string) {}

  /** Returns true if the twin has heard us, which shows that this is no frame from the past. */
  meet(hello: Hello & { incarnation: string }, established: boolean): boolean {
    this.heard = hello.incarnation;
    if (hello.heard !== this.incarnation) return false;
    const older = hello.incarnation < this.incarnation;
    const outranked = established ? hello.established && !older : hello.established || older;
    if (outranked) this.outrankedFor = MEMORY_TICKS + 1;
    return true;
  }

  part(incarnation: string): void {
    if (incarnation === this.heard) this.outrankedFor = 0;
  }

  tick(): void {
    if (this.outrankedFor > 0) this.outrankedFor--;
  }

  get outranked(): boolean {
    return this.outrankedFor > 0;
  }
}
