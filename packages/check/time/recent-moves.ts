import { imul } from '../collections/math.js';
import type { Timing } from './clocks.js';
import type { ZoneTable } from './zones.js';

const BITS = 13;

const same = (a: readonly number[], b: readonly number[]): boolean =>
  a.length === b.length && a.every((each, at) => each === b[at]);

/** Remembers where recent moves led from a zone. Heartbeats go through the same few zones again and again. */
export class RecentMoves {
  private readonly entries = new Array<{ zone: number; timing: Timing; next: number } | undefined>(
    1 << BITS,
  );

  constructor(private readonly zones: ZoneTable) {}

  /** As `ZoneTable.after`. The timing must not change afterwards. */
  after(zone: number, timing: Timing): number {
    const { sources, due, notDue, bounded, urgent } = timing;
    let hash = zone;
    for (let nth = 0; nth < sources.length; nth++)
      hash = (imul(hash, 0x9e3779b1) + sources[nth]) | 0;
    const at = imul(hash, 0x7feb352d) >>> (32 - BITS);
    const known = this.entries[at];
    if (known?.zone === zone) {
      const other = known.timing;
      const isAlike = other.bounded === bounded && other.urgent === urgent;
      if (
        isAlike &&
        same(other.sources, sources) &&
        same(other.due, due) &&
        same(other.notDue, notDue)
      )
        return known.next;
    }
    return (this.entries[at] = { zone, timing, next: this.zones.after(zone, timing) }).next;
  }
}
