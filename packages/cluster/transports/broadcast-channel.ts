import { QuorateError } from '../../core/index.js';
import type { Transport } from './transport.js';

/** A hidden tab's timers fire only once a second, and a lease must outlast that with room to spare. */
const BROWSER_LEASE_MS = 8000;

/** Joins the worker threads of one process, or the tabs and workers of one origin. */
export function broadcastChannel(name: string): Transport {
  if (typeof name !== 'string') {
    throw new QuorateError(`broadcastChannel needs a name, as in broadcastChannel('jobs').`);
  }
  return {
    // Tabs and their workers have a location, and so agree on the lease.
    leaseMs: 'location' in globalThis ? BROWSER_LEASE_MS : undefined,
    connect(id, inbox) {
      const channel = new BroadcastChannel(`quorate:${name}`);
      channel.onmessage = ({ data }: MessageEvent<unknown>) => {
        if (!Array.isArray(data)) inbox.receive(data);
        else if (data[0] === id) inbox.receive(data[1]);
      };
      channel.onmessageerror = () => inbox.fail(new Error('a message could not be read'));
      return {
        send: (to, frame) => channel.postMessage([to, frame]),
        close() {
          channel.onmessage = channel.onmessageerror = null;
          channel.close();
        },
      };
    },
  };
}
