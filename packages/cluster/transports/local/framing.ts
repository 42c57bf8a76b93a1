/** On a socket, each frame is its length in UTF-16 code units, a colon, and its text. */
import type { Socket } from 'node:net';
import { FRAME_LENGTH_MAX } from '../transport.js';

const PREFIX_LENGTH_MAX = String(FRAME_LENGTH_MAX).length + 1;

export const framed = (frame: string): string => `${frame.length}:${frame}`;

export function readFrames(socket: Socket, receive: (frame: string) => void): void {
  let buffer = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    buffer += chunk;
    let at = 0;
    while (!socket.destroyed) {
      const colon = buffer.indexOf(':', at);
      if (colon < 0 && buffer.length - at < PREFIX_LENGTH_MAX) break;
      const length = colon < 0 ? NaN : Number(buffer.slice(at, colon));
      if (!Number.isInteger(length) || length < 0 || length > FRAME_LENGTH_MAX) {
        return void socket.destroy(new Error('a socket carried something other than frames'));
      }
      if (buffer.length <= colon + length) break;
      at = colon + 1 + length;
      receive(buffer.slice(colon + 1, at));
    }
    buffer = buffer.slice(at);
  });
}
