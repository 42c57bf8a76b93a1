/** What nodes say to each other: one JSON object per frame. */
import { FRAME_LENGTH_MAX } from '../transports/transport.js';

export const WIRE_VERSION = 2;

interface Header {
  quorate: typeof WIRE_VERSION;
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

export interface Hello extends LinkHeader {
  kind: 'hello';
  /** What all members must agree on. */
  config: string;
  /** The sender has run for a whole lease, and a peer listens to it. */
  established: boolean;
}

export type Body = Data | Hello | { kind: 'refusal'; config: string } | { kind: 'bye' };
export type Frame = Header & Body;

export const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

const INCARNATION_LENGTH_MAX = 64;

function hasShape(frame: Frame): boolean {
  const { from, incarnation } = frame;
  if (typeof from !== 'string' || typeof incarnation !== 'string') return false;
  if (incarnation === '' || incarnation.length > INCARNATION_LENGTH_MAX) return false;
  switch (frame.kind) {
    case 'data':
      return (
        typeof frame.peerIncarnation === 'string' &&
        isCount(frame.epoch) &&
        isCount(frame.first) &&
        isCount(frame.ack) &&
        Array.isArray(frame.packets)
      );
    case 'hello':
      return (
        typeof frame.peerIncarnation === 'string' &&
        isCount(frame.epoch) &&
        typeof frame.config === 'string'
      );
    case 'refusal':
      return typeof frame.config === 'string';
    default:
      return frame.kind === 'bye';
  }
}

/** The frame, or what is wrong with it. */
export function readFrame(text: unknown): Frame | string {
  if (typeof text !== 'string') return 'is not text';
  if (text.length > FRAME_LENGTH_MAX) return `is longer than ${FRAME_LENGTH_MAX} characters`;
  let frame: Frame | null;
  try {
    frame = JSON.parse(text) as Frame | null;
  } catch {
    return 'is not JSON';
  }
  if (typeof frame?.quorate !== 'number') return 'is not from Quorate';
  if (frame.quorate !== WIRE_VERSION) return `has a wire version other than ${WIRE_VERSION}`;
  return hasShape(frame) ? frame : 'lacks a field';
}
