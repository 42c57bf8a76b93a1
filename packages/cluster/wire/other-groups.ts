import { quote, type Report } from '../problems.js';
import type { Announcement } from './frame.js';
import { EXPIRY_TICKS } from './ticks.js';

/** No channel has this many honest nodes. The oldest entry makes way. */
const SENDERS_MAX = 1024;

interface Sender {
  readonly description: string;
  /** Until it is forgotten. */
  ticksLeft: number;
  /** Until whatever it may hold has expired. */
  quorumTicksLeft: number;
}

/** A configuration is JSON, which reads badly inside quotes. */
const show = (config: string): string => quote(config).slice(1, -1).replaceAll('\\"', '"');

/**
 * The nodes on this channel that are set up differently. One that has no quorum does no harm. One
 * that has could lead or grant beside this node's group, so both groups stand still.
 */
export class OtherGroups {
  private readonly senders = new Map<string, Sender>();

  constructor(
    private readonly own: { config: string; leaseMs: number },
    private readonly report: Report,
  ) {}

  /** Returns true if the sender is new, and so may not know of this node yet. */
  onAnnouncement(frame: Announcement & { from: string; incarnation: string }): boolean {
    const { senders, own } = this;
    const { from: peer, incarnation, config, hasQuorum, leaseMs = own.leaseMs } = frame;
    if (leaseMs === 0) {
      senders.delete(incarnation);
      return false;
    }
    const description = `It has ${show(config)}, and this node has ${show(own.config)}.`;
    this.report({
      kind: 'mismatch',
      peer,
      message: `Cannot work with ${quote(peer)}. ${description}`,
    });
    const known = senders.get(incarnation);
    if (!known && senders.size === SENDERS_MAX) senders.delete(senders.keys().next().value!);
    const ticksLeft = Math.ceil(EXPIRY_TICKS * (leaseMs / own.leaseMs)) + 1;
    senders.set(incarnation, {
      description: `${quote(peer)} is in another group on this channel. ${description}`,
      ticksLeft,
      quorumTicksLeft: hasQuorum ? ticksLeft : (known?.quorumTicksLeft ?? 0),
    });
    return !known;
  }

  tick(): void {
    for (const [incarnation, sender] of this.senders) {
      sender.quorumTicksLeft--;
      if (--sender.ticksLeft === 0) this.senders.delete(incarnation);
    }
  }

  /** Describes a group that could lead or grant, if there is one. */
  get conflict(): string | undefined {
    for (const { description, quorumTicksLeft } of this.senders.values()) {
      if (quorumTicksLeft > 0) return description;
    }
    return undefined;
  }
}
