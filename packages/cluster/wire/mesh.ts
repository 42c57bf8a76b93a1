import { messageOf, QuorateError } from '../../core/index.js';
import { readFrame, WIRE_VERSION, type Body, type Frame, type LinkHeader } from './frame.js';
import { Link, PACKET_LENGTH_MAX } from './link.js';
import { quote, type Report } from '../problems.js';
import { ID_LENGTH_MAX, type Settings } from '../settings.js';
import type { Connection, Inbox } from '../transports/transport.js';
import { DuplicateIdDetector } from './duplicate-ids.js';

/** The mesh ticks this often per lease, and a peer that is silent for a lease is suspected. */
export const TICKS_PER_LEASE = 4;

/**
 * A chart with leases has no use for old messages, and a peer that returns would have to work
 * through every heartbeat that it missed. So its link is given up after so long a silence.
 */
const STALE_TICKS = 8 * TICKS_PER_LEASE;

interface MeshListener {
  /** The packets of one incarnation of a link come in order and once. */
  packet(from: string, packet: unknown): void;
  /** The peer has been silent for a lease, has left, or may have missed packets. */
  suspect(peer: string): void;
  trust(peer: string): void;
  /** A frame from another node with this id arrived during this node's first lease. */
  duplicateSeenAtStartup(): void;
  /** Another node has this id, and this one must stop. */
  evicted(): void;
}

interface Peer {
  readonly id: string;
  /** The one incarnation that is listened to, or empty. */
  incarnation: string;
  /** Rises whenever either side gives a link up. Both sides adopt the higher one. */
  epoch: number;
  link: Link;
  /** Both sides are known to mean the same link. Only then do packets flow. */
  open: boolean;
  /** Counted in ticks, so that a node that was paused itself does not blame its peers. */
  silentTicks: number;
  suspected: boolean;
}

/** A configuration is JSON, which reads badly inside quotes. */
const show = (config: string): string => quote(config).slice(1, -1).replaceAll('\\"', '"');

/** A node's links to all its peers: handshakes, failure detection, and who is let in. */
export class Mesh implements Inbox {
  private readonly peers = new Map<string, Peer>();
  private readonly incarnation: string;
  private readonly duplicates: DuplicateIdDetector;
  /** How each frame begins. */
  private readonly header: string;
  private connection: Connection | undefined;
  private ticks = 0;
  private leaving = false;
  /** Something has been queued since the last `flush`. */
  hasUnsent = false;

  constructor(
    private readonly settings: Settings,
    private readonly listener: MeshListener,
    private readonly report: Report,
  ) {
    const { id, members } = settings;
    const [nonce] = crypto.getRandomValues(new Uint32Array(1));
    const incarnation = `${(performance.timeOrigin + performance.now()).toFixed(3)}-${nonce}`;
    this.incarnation = incarnation;
    this.duplicates = new DuplicateIdDetector(incarnation);
    this.header = JSON.stringify({ quorate: WIRE_VERSION, from: id, incarnation }).slice(0, -1);
    const initial = { incarnation: '', epoch: 0, open: false, silentTicks: 0, suspected: false };
    for (const peer of members) {
      if (peer !== id) this.peers.set(peer, { ...initial, id: peer, link: new Link() });
    }
  }

  /** The node has run for a lease, which is long enough to have met everyone who is there. */
  get settled(): boolean {
    return this.ticks >= TICKS_PER_LEASE;
  }

  private get established(): boolean {
    return this.settled && this.unreachable().length < this.peers.size;
  }

  unreachable(): string[] {
    return [...this.peers.values()].filter((p) => !p.open || p.suspected).map(({ id }) => id);
  }

  start(connection: Connection): void {
    this.connection = connection;
    for (const peer of this.peers.values()) this.sendHello(peer.id, peer);
    this.probeForDuplicate();
  }

  /** Queues a packet until the next `flush`. */
  send(to: string, packet: string, urgent: boolean): void {
    if (packet.length > PACKET_LENGTH_MAX) {
      throw new QuorateError(`A message is longer than ${PACKET_LENGTH_MAX} characters.`);
    }
    const peer = this.peers.get(to)!;
    this.hasUnsent = true;
    if (peer.link.push(packet, urgent)) return;
    this.reset(peer, 'too many messages were waiting for it');
    peer.link.push(packet, urgent);
  }

  flush(): void {
    this.hasUnsent = false;
    for (const { id, open, link, incarnation, epoch } of this.peers.values()) {
      if (!open) continue;
      for (let fields = link.nextFrame(); fields; fields = link.nextFrame()) {
        const peerIncarnation = JSON.stringify(incarnation);
        this.transmit(
          id,
          `${this.header},"kind":"data","peerIncarnation":${peerIncarnation},"epoch":${epoch},${fields}}`,
        );
      }
    }
  }

  tick(): void {
    this.ticks++;
    this.hasUnsent = true;
    this.duplicates.tick();
    if (this.settled && this.duplicates.losesTieBreak) return this.listener.evicted();
    for (const peer of this.peers.values()) {
      if (++peer.silentTicks > TICKS_PER_LEASE) this.suspect(peer);
      if (this.settings.hosting && peer.silentTicks % STALE_TICKS === 0) {
        this.reset(peer, peer.open ? 'it has long been silent' : undefined);
      }
      if (peer.open && !peer.suspected) peer.link.tick();
      else this.sendHello(peer.id, peer);
    }
    this.probeForDuplicate();
  }

  receive(text: unknown): void {
    if (!this.connection) return;
    const frame = readFrame(text);
    if (typeof frame === 'string') {
      return this.report({ kind: 'malformed', message: `Ignored a frame that ${frame}.` });
    }
    if (frame.incarnation === this.incarnation || !this.admits(frame)) return;
    const peer = this.peers.get(frame.from);
    if (!peer) return this.receiveFromDuplicate(frame);
    if (frame.kind === 'hello') this.handshake(peer, frame);
    if (frame.incarnation !== peer.incarnation) return;
    if (frame.kind === 'bye') {
      this.reset(peer);
      peer.silentTicks = TICKS_PER_LEASE;
    } else if (frame.kind === 'data' && this.confirm(peer, frame)) {
      peer.silentTicks = 0;
      for (const packet of peer.link.accept(frame)) this.listener.packet(peer.id, packet);
    }
  }

  fail(cause: unknown): void {
    this.report({ kind: 'transport', message: `The transport failed: ${messageOf(cause)}`, cause });
  }

  /** From now on a new node may have this id. */
  releaseId(): void {
    this.leaving = true;
    this.sendFrame(this.settings.id, { kind: 'bye' });
  }

  async close(): Promise<void> {
    for (const id of this.settings.members) this.sendFrame(id, { kind: 'bye' });
    const { connection } = this;
    this.connection = undefined;
    try {
      await connection?.close();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Turns away strangers and nodes that are set up differently, and tells them so. */
  private admits(frame: Frame): boolean {
    const { id, config } = this.settings;
    const { from: peer } = frame;
    const differs = 'config' in frame && frame.config !== config;
    if (peer !== id && !this.peers.has(peer)) {
      this.report({ kind: 'stranger', peer, message: `Refused ${quote(peer)}, who is no member.` });
    } else if (differs) {
      const message = `Cannot work with ${quote(peer)}. It has ${show(frame.config)}, and this node has ${show(config)}.`;
      this.report({ kind: 'mismatch', peer, message });
    } else {
      return true;
    }
    if (frame.kind === 'hello' && peer.length <= ID_LENGTH_MAX) {
      this.sendFrame(peer, { kind: 'refusal', config });
    }
    return false;
  }

  private handshake(peer: Peer, hello: Frame & LinkHeader): void {
    if (hello.incarnation !== peer.incarnation) {
      // While one incarnation speaks, another is a duplicate of its id, or a delayed old frame.
      if (peer.incarnation && peer.silentTicks < TICKS_PER_LEASE) return;
      if (peer.incarnation) this.reset(peer, 'it has restarted');
      peer.incarnation = hello.incarnation;
    }
    peer.silentTicks = 0;
    if (hello.peerIncarnation === this.incarnation && hello.epoch > peer.epoch) {
      // Nothing is sent on a link before it opens, so one that has not opened can be kept.
      if (peer.open) this.reset(peer, 'it gave the link up');
      peer.epoch = hello.epoch;
    }
    if (this.confirm(peer, hello)) peer.link.requestFrame();
    else this.sendHello(peer.id, peer);
  }

  /** Opens the link if the frame shows that the peer means the same one. */
  private confirm(peer: Peer, { peerIncarnation, epoch }: LinkHeader): boolean {
    if (peerIncarnation !== this.incarnation || epoch !== peer.epoch) return false;
    const news = peer.suspected || !peer.open;
    peer.open = true;
    peer.suspected = false;
    if (news) this.listener.trust(peer.id);
    return true;
  }

  /** Ends the incarnation of a link. Without a reason, there is nothing to report. */
  private reset(peer: Peer, reason?: string): void {
    if (reason && (peer.open || !peer.incarnation)) {
      const message = `Messages to and from ${quote(peer.id)} may be lost: ${reason}.`;
      this.report({ kind: 'link-reset', peer: peer.id, message });
    }
    peer.epoch++;
    peer.link = new Link();
    peer.open = false;
    this.suspect(peer);
  }

  private suspect(peer: Peer): void {
    if (peer.suspected) return;
    peer.suspected = true;
    this.listener.suspect(peer.id);
  }

  private receiveFromDuplicate(frame: Frame): void {
    if (!this.settled) this.listener.duplicateSeenAtStartup();
    if (frame.kind === 'bye') this.duplicates.onBye(frame.incarnation);
    if (frame.kind !== 'hello' || this.leaving) return;
    if (!this.duplicates.onHello(frame, this.established)) return this.probeForDuplicate();
    const { id: peer } = this.settings;
    this.report({ kind: 'duplicate-id', peer, message: `Another node has the id ${quote(peer)}.` });
    if (this.settled && this.duplicates.losesTieBreak) this.listener.evicted();
  }

  private probeForDuplicate(): void {
    if (!this.leaving)
      this.sendHello(this.settings.id, { incarnation: this.duplicates.peerIncarnation, epoch: 0 });
  }

  private sendHello(to: string, { incarnation, epoch }: Pick<Peer, 'incarnation' | 'epoch'>): void {
    const { config } = this.settings;
    const { established } = this;
    this.sendFrame(to, { kind: 'hello', peerIncarnation: incarnation, epoch, config, established });
  }

  private sendFrame(to: string, body: Body): void {
    this.transmit(to, `${this.header},${JSON.stringify(body).slice(1)}`);
  }

  private transmit(to: string, frame: string): void {
    try {
      this.connection?.send(to, frame);
    } catch (error) {
      this.fail(error);
    }
  }
}
