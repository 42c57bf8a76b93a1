import type { Hello } from './frame.js';

/** A twin that was last heard more ticks ago than this has gone. */
const MEMORY_TICKS = 2;

/**
 * Decides which of two live nodes with one id must stop.
 *
 * A newcomer gives way, at the end of its first lease, if the other is still there: a page that
 * leaves and joins again overlaps with itself for a moment. Where both have settled, the older one
 * was paused or cut off and its peers have moved on to the younger, so the older one stops.
 */
export class Twins {
  /** The incarnation of the other node, which our own hellos echo. */
  heard = '';
  private outrankedFor = 0;

  constructor(private readonly incarnation: string) {}

  /** Returns true if the twin has heard us, which shows that this is no frame from the past. */
  meet(hello: Hello & { incarnation: string }, settled: boolean): boolean {
    this.heard = hello.incarnation;
    if (hello.heard !== this.incarnation) return false;
    const older = hello.incarnation < this.incarnation;
    const outranked = settled ? hello.settled && !older : hello.settled || older;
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
