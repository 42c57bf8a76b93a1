import { isMajority } from '../../../machines/voting.js';
import { quote, type Report } from '../problems.js';
import type { Settings } from '../settings.js';
import type { Peer } from './peer.js';

/** Rounds up to two significant digits. */
function roundUp(ms: number): number {
  const unit = 10 ** Math.max(0, String(Math.ceil(ms)).length - 2);
  return Math.ceil(ms / unit) * unit;
}

function troubleWith(peer: Peer, { leaseMs }: Settings, limitMs: number): string | undefined {
  const { name, reachable, quality } = peer;
  if (!reachable) return undefined;
  if (quality.oneWay) return `This node hears ${quote(name)}, but gets no answers from it.`;
  if (quality.slowMs === undefined) return undefined;
  return (
    `A round trip to ${quote(name)} takes ${quality.slowMs} ms, and a lease of ${leaseMs} ms allows ` +
    `${limitMs} ms. Raise "leaseMs" on every member to ` +
    `${roundUp((1.5 * quality.slowMs * leaseMs) / limitMs)} or more.`
  );
}

/** The links that are too slow or work one way. Each is reported when it becomes so. */
export class BadLinks {
  private readonly reasons = new Map<string, string>();

  constructor(
    private readonly settings: Settings,
    private readonly peers: ReadonlyMap<string, Peer>,
    private readonly roundTripMaxMs: number,
    private readonly report: Report,
  ) {}

  update(peer: Peer): void {
    const message = troubleWith(peer, this.settings, this.roundTripMaxMs);
    if (message === undefined) return void this.reasons.delete(peer.id);
    if (this.reasons.has(peer.id)) return;
    this.reasons.set(peer.id, message);
    this.report({ kind: 'slow-link', peer: peer.name, message });
  }

  forget({ id }: Peer): void {
    this.reasons.delete(id);
  }

  /** A follower needs a good link to its leader, and an election needs a majority of them. */
  obstacle(leader: string | undefined): string | undefined {
    const { reasons, peers, settings } = this;
    if (!settings.algorithm.leases || reasons.size === 0) return undefined;
    if (leader !== undefined) return reasons.get(leader);
    if (settings.open) return undefined;
    const good = settings.members.filter(
      (id) => peers.get(id)?.reachable !== false && !reasons.has(id),
    );
    return isMajority(good, settings.members) ? undefined : reasons.values().next().value;
  }
}
