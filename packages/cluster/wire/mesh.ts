import { messageOf, QuorateError } from '../../core/index.js';
import { readFrame, WIRE_VERSION, type Body, type Frame, type LinkHeader } from './frame.js';
import { Link, PACKET_LENGTH_MAX } from './link.js';
import { quote, type Report } from '../problems.js';
import { ID_LENGTH_MAX, type Settings } from '../settings.js';
import type { Connection, Inbox } from '../transports/transport.js';
import { Twins } from './duplicate-ids.js';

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
  /** In this node's first lease, another with its id has spoken. */
  overlapped(): void;
  /** Another node has this id, and this one must stop. */
  displaced(): void;
}

interface Peer {
  readonly id: string;
  /** The one incarnation that is listened to, or empty. */
  incarnation: string;
  /** Rises whenever either side gives a link up. The higher one prevails. */
  epoch: number;
  link: Link;
  /** Both sides are known to mean the same link. Only then do packets flow. */
  open: boolean;
  /** Counted in ticks, so that a node that was paused itself does not blame its peers. */
  silence: number;
  suspected: boolean;
}

/** Terms are JSON, which reads badly inside quotes. */
const show = (terms: string): string => quote(terms).slice(1, -1).replaceAll('\\"', '"');

/** A node's links to all its peers: the handshake, the failure detector and the door policy. */
export class Mesh implements Inbox {
  private readonly peers = new Map<string, Peer>();
  private readonly incarnation: string;
  private readonly twins: Twins;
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
    this.twins = new Twins(incarnation);
    this.header = JSON.stringify({ quorate: WIRE_VERSION, from: id, incarnation }).slice(0, -1);
    const unmet = { incarnation: '', epoch: 0, open: false, silence: 0, suspected: false };
    for (const peer of members) {
      if (peer !== id) this.peers.set(peer, { ...unmet, id: peer, link: new Link() });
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
    for (const peer of this.peers.values()) this.sayHello(peer.id, peer);
    this.callTwin();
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
        const heard = JSON.stringify(incarnation);
        this.transmit(
          id,
          `${this.header},"kind":"data","heard":${heard},"epoch":${epoch},${fields}}`,
        );
      }
    }
  }

  tick(): void {
    this.ticks++;
    this.hasUnsent = true;
    this.twins.tick();
    if (this.settled && this.twins.outranked) return this.listener.displaced();
    for (const peer of this.peers.values()) {
      if (++peer.silence > TICKS_PER_LEASE) this.suspect(peer);
      if (this.settings.hosting && peer.silence % STALE_TICKS === 0) {
        this.reset(peer, peer.open ? 'it has long been silent' : undefined);
      }
      if (peer.open && !peer.suspected) peer.link.tick();
      else this.sayHello(peer.id, peer);
    }
    this.callTwin();
  }

  receive(text: unknown): void {
    if (!this.connection) return;
    const frame = readFrame(text);
    if (typeof frame === 'string') {
      return this.report({ kind: 'malformed', message: `Ignored a frame that ${frame}.` });
    }
    if (frame.incarnation === this.incarnation || !this.admits(frame)) return;
    const peer = this.peers.get(frame.from);
    if (!peer) return this.meetTwin(frame);
    if (frame.kind === 'hello') this.shakeHands(peer, frame);
    if (frame.incarnation !== peer.incarnation) return;
    if (frame.kind === 'bye') {
      this.reset(peer);
      peer.silence = TICKS_PER_LEASE;
    } else if (frame.kind === 'data' && this.confirm(peer, frame)) {
      peer.silence = 0;
      for (const packet of peer.link.accept(frame)) this.listener.packet(peer.id, packet);
    }
  }

  fail(cause: unknown): void {
    this.report({ kind: 'transport', message: `The transport failed: ${messageOf(cause)}`, cause });
  }

  /** From now on a new node may have this id. */
  vacate(): void {
    this.leaving = true;
    this.say(this.settings.id, { kind: 'bye' });
  }

  async close(): Promise<void> {
    for (const id of this.settings.members) this.say(id, { kind: 'bye' });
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
    const { id, terms } = this.settings;
    const { from: peer } = frame;
    const differs = 'terms' in frame && frame.terms !== terms;
    if (peer !== id && !this.peers.has(peer)) {
      this.report({ kind: 'stranger', peer, message: `Refused ${quote(peer)}, who is no member.` });
    } else if (differs) {
      const message = `Cannot work with ${quote(peer)}. It has ${show(frame.terms)}, and this node has ${show(terms)}.`;
      this.report({ kind: 'mismatch', peer, message });
    } else {
      return true;
    }
    if (frame.kind === 'hello' && peer.length <= ID_LENGTH_MAX) {
      this.say(peer, { kind: 'refusal', terms });
    }
    return false;
  }

  private shakeHands(peer: Peer, hello: Frame & LinkHeader): void {
    if (hello.incarnation !== peer.incarnation) {
      // While one incarnation speaks, another is a twin or an echo from the past.
      if (peer.incarnation && peer.silence < TICKS_PER_LEASE) return;
      if (peer.incarnation) this.reset(peer, 'it has restarted');
      peer.incarnation = hello.incarnation;
    }
    peer.silence = 0;
    if (hello.heard === this.incarnation && hello.epoch > peer.epoch) {
      // Nothing is sent on a link before it opens, so one that has not opened can be kept.
      if (peer.open) this.reset(peer, 'it gave the link up');
      peer.epoch = hello.epoch;
    }
    if (this.confirm(peer, hello)) peer.link.greet();
    else this.sayHello(peer.id, peer);
  }

  /** Opens the link if the frame shows that the peer means the same one. */
  private confirm(peer: Peer, { heard, epoch }: LinkHeader): boolean {
    if (heard !== this.incarnation || epoch !== peer.epoch) return false;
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

  private meetTwin(frame: Frame): void {
    if (!this.settled) this.listener.overlapped();
    if (frame.kind === 'bye') this.twins.part(frame.incarnation);
    if (frame.kind !== 'hello' || this.leaving) return;
    if (!this.twins.meet(frame, this.established)) return this.callTwin();
    const { id: peer } = this.settings;
    this.report({ kind: 'duplicate-id', peer, message: `Another node has the id ${quote(peer)}.` });
    if (this.settled && this.twins.outranked) this.listener.displaced();
  }

  private callTwin(): void {
    if (!this.leaving) this.sayHello(this.settings.id, { incarnation: this.twins.heard, epoch: 0 });
  }

  private sayHello(to: string, { incarnation, epoch }: Pick<Peer, 'incarnation' | 'epoch'>): void {
    const { terms } = this.settings;
    const { established } = this;
    this.say(to, { kind: 'hello', heard: incarnation, epoch, terms, established });
  }

  private say(to: string, body: Body): void {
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
