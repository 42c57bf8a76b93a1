/** What nodes say to each other: one JSON object per frame. */
import { ID_LENGTH_MAX } from '../members.js';
import { FRAME_LENGTH_MAX } from '../transports/transport.js';

export const WIRE_VERSION = 2;

interface Header {
  from: string;
  /** Identifies one run of the sender, from start to exit. Incarnations sort by start time. */
  incarnation: string;
}

/** With the sender's incarnation, these identify one incarnation of a link. */
export interface LinkHeader {
  /** The receiver's incarnation as the sender knows it, or empty. */
  peerIncarnation: string;
  epoch: number;
}

export interface Data extends LinkHeader {
  kind: 'data';
  /** How many packets came before these. */
  first: number;
  /** How many packets the sender has received. */
  ack: number;
  /** The sender has seen a gap, and wants everything from `ack` on again. */
  gap: boolean;
  packets: unknown[];
}

/** Opens a link. It also counts as a ping. */
export interface Hello extends LinkHeader {
  kind: 'hello';
  /** What all members must agree on. */
  config: string;
  /** What the application calls the sender. */
  name: string;
  /** The sender has run for a whole lease, and a peer listens to it. */
  established: boolean;
  /** The sender is leaving, so a new node may take its id. */
  leaving: boolean;
  sentAt: number;
}

export interface Ping {
  kind: 'ping';
  /** On the sender's steady clock. */
  sentAt: number;
}

/** Whether a node has taken part under an earlier incarnation. */
export type Restarted = 'no' | 'perhaps' | 'yes';

export interface Pong {
  kind: 'pong';
  peerIncarnation: string;
  /** Copied from the ping. */
  sentAt: number;
  wallClock: number;
  restarted: Restarted;
}

export interface Bye {
  kind: 'bye';
  /** None of the sender's callbacks is still running. */
  released: boolean;
}

/** Tells whoever shares the channel how the sender is set up. */
export interface Announcement {
  kind: 'announcement';
  config: string;
  /** The sender's group could elect a leader or grant a lock. */
  hasQuorum: boolean;
  /** For how long that may stay true if no more is heard. Zero when the sender stops. */
  leaseMs: number | undefined;
}

/** In an open group: the text of the register, and a request for the last one that was seen. */
type RecordBody = { kind: 'record'; text: string } | { kind: 'query' };

export type Body = Data | Hello | Ping | Pong | Bye | RecordBody;
export type MemberFrame = Header & Body;
export type Frame = MemberFrame | (Header & Announcement);

export const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

const INCARNATION_LENGTH_MAX = 64;

/** An announcement is written as a hello of wire version 1, which every version understands. */
export const writeAnnouncement = (
  sender: Header,
  { config, hasQuorum, leaseMs }: Omit<Announcement, 'kind'>,
): string =>
  JSON.stringify({
    quorate: 1,
    ...sender,
    kind: 'hello',
    heard: '',
    epoch: 0,
    terms: config,
    hasQuorum,
    leaseMs,
  });

/** Any frame of another version shows that its sender is there, and may have a quorum. */
function asAnnouncement(frame: Header & Record<string, unknown>): Frame {
  const { from, incarnation, terms, hasQuorum, leaseMs } = frame;
  return {
    kind: 'announcement',
    from,
    incarnation,
    config: typeof terms === 'string' ? terms : `the wire version ${String(frame.quorate)}`,
    hasQuorum: hasQuorum !== false,
    leaseMs: isCount(leaseMs) ? leaseMs : undefined,
  };
}

const hasLinkHeader = ({ peerIncarnation, epoch }: LinkHeader): boolean =>
  typeof peerIncarnation === 'string' && isCount(epoch);

function hasBody(body: Body): boolean {
  switch (body.kind) {
    case 'data':
      return (
        hasLinkHeader(body) &&
        isCount(body.first) &&
        isCount(body.ack) &&
        Array.isArray(body.packets)
      );
    case 'hello':
      return hasLinkHeader(body) && typeof body.config === 'string' && isCount(body.sentAt);
    case 'ping':
      return isCount(body.sentAt);
    case 'pong':
      return isCount(body.sentAt) && isCount(body.wallClock);
    case 'record':
      return typeof body.text === 'string';
    default:
      return body.kind === 'bye' || body.kind === 'query';
  }
}

/** The frame, or what is wrong with it. */
export function readFrame(text: unknown): Frame | string {
  if (typeof text !== 'string') return 'is not text';
  if (text.length > FRAME_LENGTH_MAX) return `is longer than ${FRAME_LENGTH_MAX} characters`;
  let frame: (Header & Body & Record<string, unknown>) | null;
  try {
    frame = JSON.parse(text);
  } catch {
    return 'is not JSON';
  }
  if (typeof frame?.quorate !== 'number') return 'is not from Quorate';
  const { from, incarnation } = frame;
  if (typeof from !== 'string' || typeof incarnation !== 'string') return 'lacks a field';
  if (incarnation === '' || incarnation.length > INCARNATION_LENGTH_MAX) return 'lacks a field';
  if (from.length > ID_LENGTH_MAX) return 'has too long an id';
  if (frame.quorate !== WIRE_VERSION) return asAnnouncement(frame);
  return hasBody(frame) ? frame : 'lacks a field';
}
