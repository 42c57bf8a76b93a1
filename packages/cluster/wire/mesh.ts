import { isMajority } from '../../../machines/voting.js';
import { QuorateError } from '../../core/index.js';
import { quote, type Report } from '../problems.js';
import { ID_LENGTH_MAX } from '../members.js';
import type { Settings } from '../settings.js';
import { BadLinks } from './bad-links.js';
import { EVERYONE } from '../transports/transport.js';
import { DuplicateIdDetector } from './duplicate-ids.js';
import { Endpoint } from './endpoint.js';
import {
  readFrame,
  writeAnnouncement,
  type Frame,
  type LinkHeader,
  type Pong,
  type Restarted,
} from './frame.js';
import { steadyNow } from './link-quality.js';
import { PACKET_LENGTH_MAX } from './link.js';
import { OtherGroups } from './other-groups.js';
import { Peer, type LocalNode, type PeerListener } from './peer.js';
import { TICKS_PER_LEASE } from './ticks.js';

/** Three nodes with one id would otherwise answer each other without end. */
const PROBE_ANSWERS_PER_TICK = 8;

/** On top of a round trip, for another node's event loop to get round to answering. */
const ANSWER_GRACE_MS = 50;

export interface MeshListener extends PeerListener {
  /** What the mesh knows of the channel may have changed. */
  updated(): void;
  after(delayMs: number, work: () => void): void;
  /** A frame from another node with this id arrived during this node's first lease. */
  duplicateSeenAtStartup(): void;
  /** Another node has this id, and this one must stop. */
  evicted(): void;
}

/** A node's links to all its peers, and its view of who else is on the channel. */
export class Mesh implements LocalNode {
  readonly endpoint: Endpoint;
  readonly peers = new Map<string, Peer>();
  readonly duplicates: DuplicateIdDetector;
  readonly otherGroups: OtherGroups;
  readonly badLinks: BadLinks;
  readonly roundTripMaxMs: number;
  readonly hasLeases: boolean;
  accepting = false;
  ticks = 0;
  /** What the peers have said of this node. */
  restarted: Restarted = 'no';
  /** Other groups, and other nodes with this id, have had time to answer. */
  hasListened = false;
  /** Something has been queued since the last `flush`. */
  hasUnsent = false;
  /** Until the first echo. */
  private startedAt: number | undefined;
  private announcedQuorum = false;
  private leaving = false;
  private probeAnswers = 0;

  constructor(
    private readonly settings: Settings,
    readonly listener: MeshListener,
    readonly report: Report,
  ) {
    const { id, members, input, leased } = settings;
    this.roundTripMaxMs = 2 * input.maxDelay! + 1;
    this.hasLeases = leased;
    this.endpoint = new Endpoint(id, id, report);
    this.duplicates = new DuplicateIdDetector(this.endpoint.incarnation);
    this.badLinks = new BadLinks(settings, this.peers, this.roundTripMaxMs, report);
    this.otherGroups = new OtherGroups(settings, report);
    for (const peer of members) if (peer !== id) this.peers.set(peer, new Peer(peer, this));
  }

  /** The node has run for a lease, which is long enough to have met everyone who is there. */
  get settled(): boolean {
    return this.ticks >= TICKS_PER_LEASE;
  }

  private get established(): boolean {
    return this.settled && this.unreachable().length < this.peers.size;
  }

  /** An algorithm without leases may act on its own. */
  private get hasQuorum(): boolean {
    const { members } = this.settings;
    const present = members.filter((id) => this.peers.get(id)?.reachable ?? true);
    return !this.hasLeases || isMajority(present, members);
  }

  unreachable(): string[] {
    return [...this.peers.values()].filter(({ reachable }) => !reachable).map(({ id }) => id);
  }

  start(): void {
    this.startedAt = steadyNow();
    this.announce();
    for (const peer of this.peers.values()) peer.sendHello();
    this.probeForDuplicate();
  }

  /** From now on, packets are delivered. Those that came earlier are asked for again. */
  accept(): void {
    this.accepting = this.hasUnsent = true;
    for (const peer of this.peers.values()) peer.requestRetransmission();
  }

  /** Queues a packet until the next `flush`. */
  send(to: string, packet: string, urgent: boolean): void {
    if (packet.length > PACKET_LENGTH_MAX) {
      throw new QuorateError(`A message is longer than ${PACKET_LENGTH_MAX} characters.`);
    }
    this.hasUnsent = true;
    this.peers.get(to)!.send(packet, urgent);
  }

  flush(): void {
    this.hasUnsent = false;
    for (const peer of this.peers.values()) peer.flush();
  }

  tick(): void {
    this.ticks++;
    this.probeAnswers = 0;
    this.hasUnsent = true;
    this.duplicates.tick();
    this.otherGroups.tick();
    if (this.mustStop) return this.listener.evicted();
    for (const peer of this.peers.values()) {
      peer.tick();
      this.badLinks.update(peer);
    }
    this.announce();
    this.probeForDuplicate();
    // A transport that echoes nothing must not hold a group of one up for ever.
    this.hasListened ||= this.settled;
    this.listener.updated();
  }

  receive(text: unknown, to: string): void {
    const frame = readFrame(text);
    if (typeof frame === 'string') {
      return this.report({ kind: 'malformed', message: `Ignored a frame that ${frame}.` });
    }
    if (frame.kind === 'announcement') this.onAnnouncement(frame);
    else if (to === this.settings.id) this.route(frame);
    if (frame.kind !== 'data') this.listener.updated();
  }

  /** From now on a new node may have this id. It waits until this one has closed. */
  releaseId(): void {
    this.leaving = true;
    this.probeForDuplicate();
  }

  /** Sends its goodbyes at once. `released` says that no callback of the application still runs. */
  close(released: boolean): Promise<void> {
    for (const id of this.settings.members) this.endpoint.send(id, { kind: 'bye', released });
    if (released) this.announceTo(EVERYONE, 0);
    return this.endpoint.close();
  }

  sendHello(to: string, link: LinkHeader): void {
    const { established, leaving, settings } = this;
    const state = { config: settings.config, established, leaving, sentAt: steadyNow() };
    this.endpoint.send(to, { kind: 'hello', ...link, ...state });
  }

  /**
   * A restart matters only once messages have been exchanged. A node that has restarted itself
   * cannot know whom it had met, so it cannot say no to anyone.
   */
  hasRestarted({ hasRestarted, hasSentPackets }: Peer): Restarted {
    if (hasRestarted && hasSentPackets) return 'yes';
    const afterTraffic = hasRestarted && [...this.peers.values()].some((p) => p.hasSentPackets);
    return afterTraffic || this.restarted !== 'no' ? 'perhaps' : 'no';
  }

  onPong({ restarted }: Pong): void {
    if (restarted === 'yes' || this.restarted === 'no') this.restarted = restarted;
    this.noteEcho();
  }

  private get mustStop(): boolean {
    return this.settled && !this.leaving && this.duplicates.losesTieBreak;
  }

  private route(frame: Exclude<Frame, { kind: 'announcement' }>): void {
    if (frame.incarnation === this.endpoint.incarnation || !this.admits(frame)) return;
    const peer = this.peers.get(frame.from);
    if (!peer) return this.receiveFromDuplicate(frame);
    const { reachable } = peer;
    peer.receive(frame);
    if (frame.kind !== 'data') this.badLinks.update(peer);
    if (peer.reachable !== reachable && !this.announcedQuorum && this.hasQuorum) this.announce();
  }

  /** Turns away strangers and nodes that are set up differently, and tells them so. */
  private admits(frame: Frame): boolean {
    const { from: peer } = frame;
    const isMember = peer === this.settings.id || this.peers.has(peer);
    if (isMember && (frame.kind !== 'hello' || frame.config === this.settings.config)) return true;
    if (!isMember) {
      this.report({ kind: 'stranger', peer, message: `Refused ${quote(peer)}, who is no member.` });
    }
    if (frame.kind === 'hello' && peer.length <= ID_LENGTH_MAX) this.announceTo(peer);
    return false;
  }

  private onAnnouncement(frame: Frame & { kind: 'announcement' }): void {
    if (frame.incarnation === this.endpoint.incarnation) return this.noteEcho();
    if (frame.config === this.settings.config) return;
    if (this.otherGroups.onAnnouncement(frame)) this.announceTo(EVERYONE);
  }

  /** A member of an older version does not listen to `EVERYONE`, but it answers on its own id. */
  private announce(): void {
    this.announcedQuorum = this.hasQuorum;
    for (const to of [EVERYONE, this.settings.id, ...this.unreachable()]) this.announceTo(to);
  }

  private announceTo(to: string, leaseMs = this.settings.leaseMs): void {
    const { id: from, incarnation } = this.endpoint;
    const announcement = { config: this.settings.config, hasQuorum: this.hasQuorum, leaseMs };
    this.endpoint.sendText(to, writeAnnouncement({ from, incarnation }, announcement));
  }

  private noteEcho(): void {
    if (this.startedAt === undefined) return;
    this.listener.after(2 * (steadyNow() - this.startedAt) + ANSWER_GRACE_MS, () => {
      this.hasListened = true;
      this.listener.updated();
    });
    this.startedAt = undefined;
  }

  private receiveFromDuplicate(frame: Frame): void {
    const { duplicates } = this;
    if (!this.settled) this.listener.duplicateSeenAtStartup();
    if (frame.kind === 'bye') duplicates.onBye(frame.incarnation);
    if (frame.kind !== 'hello') return;
    const isNew = frame.incarnation !== duplicates.peerIncarnation;
    const isAlive = duplicates.onHello(frame, this.established);
    if (isNew && this.probeAnswers++ < PROBE_ANSWERS_PER_TICK) this.probeForDuplicate();
    if (!isAlive || frame.leaving || this.leaving) return;
    const { id: peer } = this.settings;
    this.report({ kind: 'duplicate-id', peer, message: `Another node has the id ${quote(peer)}.` });
    if (this.mustStop) this.listener.evicted();
  }

  private probeForDuplicate(): void {
    this.sendHello(this.settings.id, {
      peerIncarnation: this.duplicates.peerIncarnation,
      epoch: 0,
    });
  }
}
