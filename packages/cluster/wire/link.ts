import type { Data } from './frame.js';
import { FRAME_LENGTH_MAX } from '../transports/transport.js';

/** The most that waits for one peer. */
const BACKLOG_MAX = { packets: 50_000, length: 16 * 1024 * 1024 };
export const PACKET_LENGTH_MAX = 4 * 1024 * 1024;
/** A longer packet goes in pieces. Quoting at most doubles the length of one. */
const PIECE_LENGTH_MAX = FRAME_LENGTH_MAX / 8;

/** A part of a packet's JSON. Every whole packet is an object, so a list is always a piece. */
type Piece = [text: string, urgent: boolean, isLast: boolean];

function piecesOf(packet: string, urgent: boolean): string[] {
  const pieces: string[] = [];
  for (let at = 0; at < packet.length; at += PIECE_LENGTH_MAX) {
    const end = at + PIECE_LENGTH_MAX;
    pieces.push(JSON.stringify([packet.slice(at, end), urgent, end >= packet.length]));
  }
  return pieces;
}

/**
 * The most packets that are sent and not yet acknowledged. An urgent one finds room at once, and
 * has little work ahead of it at the receiver.
 */
const WINDOW = { ordinary: 64, urgent: 256 };
const PAYLOAD_LENGTH_MAX = FRAME_LENGTH_MAX / 2;

/**
 * One incarnation of a reliable FIFO channel to a peer, in both directions. It does no I/O.
 *
 * Packets are numbered, and acknowledgements ride on whatever frame goes the other way. A receiver
 * that sees a gap says so, and the sender retransmits from there (go-back-N). An empty frame also
 * reveals a gap, so the periodic keep-alive makes a retransmission timer unnecessary.
 */
export class Link {
  /** Not yet numbered. Urgent packets overtake the others, and each kind keeps its own order. */
  private readonly waiting = { urgent: [] as string[], ordinary: [] as string[] };
  private readonly unacknowledged: string[] = [];
  private readonly partial = { urgent: '', ordinary: '' };
  private length = 0;
  private acknowledged = 0;
  /** How many of the unacknowledged packets have been sent since the last gap. */
  private sent = 0;
  private received = 0;
  private lastAck = 0;
  private gap = false;
  /** The peer reports one gap many times. We retransmit once, until a new ack or the next tick. */
  private retransmitted = false;
  private quiet = true;
  private owesFrame = false;

  get hasBacklog(): boolean {
    return this.length > 0;
  }

  /** Returns false if the backlog is full. */
  push(packet: string, urgent: boolean): boolean {
    const { waiting, unacknowledged } = this;
    const packets = waiting.urgent.length + waiting.ordinary.length + unacknowledged.length;
    if (packets >= BACKLOG_MAX.packets || this.length >= BACKLOG_MAX.length) return false;
    for (const piece of packet.length > PIECE_LENGTH_MAX ? piecesOf(packet, urgent) : [packet]) {
      (urgent ? waiting.urgent : waiting.ordinary).push(piece);
      this.length += piece.length;
    }
    return true;
  }

  /** Returns the packets that are new and next in order. */
  accept({ first, ack, gap, packets }: Data): unknown[] {
    const confirmed = ack - this.acknowledged;
    if (confirmed > 0 && confirmed <= this.unacknowledged.length) {
      for (const packet of this.unacknowledged.splice(0, confirmed)) this.length -= packet.length;
      this.acknowledged = ack;
      this.sent = Math.max(0, this.sent - confirmed);
      this.retransmitted = false;
    }
    if (gap && ack === this.acknowledged && !this.retransmitted) {
      this.sent = 0;
      this.retransmitted = true;
    }
    if (first > this.received) {
      this.reportGap();
      return [];
    }
    const fresh = first === this.received ? packets : packets.slice(this.received - first);
    this.received += fresh.length;
    if (this.received - this.lastAck >= WINDOW.ordinary / 2) this.owesFrame = true;
    return fresh.some(Array.isArray) ? fresh.flatMap((each) => this.reassemble(each)) : fresh;
  }

  /** Makes sure that the peer hears something in every period. */
  tick(): void {
    this.owesFrame ||= this.quiet;
    this.quiet = true;
    this.retransmitted = false;
  }

  /** Asks the peer for everything that has not been accepted. */
  reportGap(): void {
    this.gap = this.owesFrame = true;
  }

  /** Makes `nextFrame` give one even if there is nothing to say. */
  requestFrame(): void {
    this.owesFrame = true;
  }

  /** The link's own fields of the next data frame, as JSON, if one is due. */
  nextFrame(): string | undefined {
    const { unacknowledged } = this;
    this.admit(this.waiting.urgent, WINDOW.urgent);
    this.admit(this.waiting.ordinary, WINDOW.ordinary);
    if (this.sent === unacknowledged.length && !this.owesFrame) return undefined;
    const first = this.acknowledged + this.sent;
    let packets = '';
    while (this.sent < unacknowledged.length && packets.length < PAYLOAD_LENGTH_MAX) {
      packets += (packets && ',') + unacknowledged[this.sent++];
    }
    const fields = `"first":${first},"ack":${this.received},"gap":${this.gap},"packets":[${packets}]`;
    this.lastAck = this.received;
    this.gap = this.owesFrame = this.quiet = false;
    return fields;
  }

  /** Gives the packet once it is whole. A damaged one comes as `null`, which is reported. */
  private reassemble(packet: unknown): unknown[] {
    if (!Array.isArray(packet)) return [packet];
    const [piece, urgent, isLast] = packet as Piece;
    const lane = urgent ? 'urgent' : 'ordinary';
    const text = this.partial[lane] + piece;
    const goesOn = !isLast && text.length <= PACKET_LENGTH_MAX;
    this.partial[lane] = goesOn ? text : '';
    try {
      return goesOn ? [] : [JSON.parse(text)];
    } catch {
      return [null];
    }
  }

  private admit(waiting: string[], window: number): void {
    const room = window - this.unacknowledged.length;
    if (waiting.length > 0 && room > 0) this.unacknowledged.push(...waiting.splice(0, room));
  }
}
