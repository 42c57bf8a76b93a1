/** Splits a frame that exceeds the bytes that a server carries in one message, and joins it again. */
import { FRAME_LENGTH_MAX } from './transport.js';

/** No UTF-8 text has this byte, so a fragment is never taken for a frame. */
const MARK = 0xff;
/** The mark, then three 32-bit numbers: the frame's id, its length, and this fragment's offset. */
const HEADER_BYTES = 13;
/** UTF-8 takes at most three bytes for one UTF-16 code unit. */
const BYTES_PER_UNIT = 3;
const PARTIAL_FRAMES_MAX = 64;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function fragment(frame: string, bytesMax: number): (string | Uint8Array)[] {
  if (frame.length * BYTES_PER_UNIT <= bytesMax) return [frame];
  const bytes = encoder.encode(frame);
  if (bytes.length <= bytesMax) return [bytes];
  const [id] = crypto.getRandomValues(new Uint32Array(1));
  const step = Math.max(1, bytesMax - HEADER_BYTES);
  return Array.from({ length: Math.ceil(bytes.length / step) }, (_, nth) => {
    const body = bytes.subarray(nth * step, (nth + 1) * step);
    const payload = new Uint8Array(HEADER_BYTES + body.length);
    const header = new DataView(payload.buffer);
    header.setUint8(0, MARK);
    header.setUint32(1, id);
    header.setUint32(5, bytes.length);
    header.setUint32(9, nth * step);
    payload.set(body, HEADER_BYTES);
    return payload;
  });
}

/** The servers keep each sender's order, so a fragment out of turn means that its frame is lost. */
export class Reassembler {
  private readonly partial = new Map<number, { bytes: Uint8Array; filled: number }>();

  /** Returns the frame that this payload is, or completes. */
  accept(payload: Uint8Array): string | undefined {
    if (payload[0] !== MARK || payload.length < HEADER_BYTES) return decoder.decode(payload);
    const header = new DataView(payload.buffer, payload.byteOffset);
    const [id, length, offset] = [1, 5, 9].map((at) => header.getUint32(at));
    if (length > FRAME_LENGTH_MAX * BYTES_PER_UNIT) return decoder.decode(payload);
    const frame =
      offset === 0 ? { bytes: new Uint8Array(length), filled: 0 } : this.partial.get(id);
    const body = payload.subarray(HEADER_BYTES);
    this.partial.delete(id);
    if (frame?.filled !== offset || offset + body.length > frame.bytes.length) return undefined;
    frame.bytes.set(body, offset);
    frame.filled += body.length;
    if (frame.filled === frame.bytes.length) return decoder.decode(frame.bytes);
    if (this.partial.size === PARTIAL_FRAMES_MAX) this.partial.delete([...this.partial.keys()][0]);
    this.partial.set(id, frame);
    return undefined;
  }
}
