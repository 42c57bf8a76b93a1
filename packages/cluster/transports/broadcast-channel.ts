import { QuorateError } from '../../core/index.js';
import { channelRegister } from './registers/channel.js';
import type { Connection, Inbox, Register, Transport } from './transport.js';

/** A hidden tab's timers fire only once a second, and a timeout must outlast that by far. */
const BROWSER_LEASE_MS = 3000;

function connectChannel(name: string, id: string, inbox: Inbox): Connection {
  const channel = new BroadcastChannel(`quorate:${name}`);
  channel.onmessage = ({ data }: MessageEvent<unknown>) => {
    if (!Array.isArray(data)) inbox.receive(data);
    else if (data[0] === id) inbox.receive(data[1]);
  };
  channel.onmessageerror = () => inbox.fail(new Error('a message could not be read'));
  return {
    send(to, frame) {
      channel.postMessage([to, frame]);
      // A channel does not hear itself.
      if (to === id) queueMicrotask(() => channel.onmessage && inbox.receive(frame));
    },
    close() {
      channel.onmessage = channel.onmessageerror = null;
      channel.close();
    },
  };
}

/** Each connection holds a Web Lock of its own, which the browser releases when its tab ends. */
async function connectWithWebLock(name: string, id: string, inbox: Inbox): Promise<Connection> {
  const { locks } = navigator;
  const prefixOf = (each: string): string => `quorate:${JSON.stringify([name, each])}:`;
  const release = await new Promise<() => void>((held, reject) => {
    locks.request(prefixOf(id) + crypto.randomUUID(), () => new Promise<void>(held)).catch(reject);
  });
  const connection = connectChannel(name, id, inbox);

  async function untilEnded(watched: string, signal: AbortSignal): Promise<void> {
    const { held = [] } = await locks.query();
    for (const { name: lock } of held) {
      if (!lock?.startsWith(prefixOf(watched))) continue;
      await locks.request(lock, { mode: 'shared', signal }, () => {});
    }
    signal.throwIfAborted();
  }

  return {
    send: connection.send,
    close() {
      void connection.close();
      release();
    },
    watch(watched, ended) {
      const watching = new AbortController();
      const { signal } = watching;
      untilEnded(watched, signal).then(ended, (error) => signal.aborted || inbox.fail(error));
      return () => watching.abort();
    },
  };
}

/** Joins the worker threads of one process, or the tabs and workers of one origin. */
export function broadcastChannel(name: string): Transport {
  if (typeof name !== 'string') {
    throw new QuorateError(`broadcastChannel needs a name, as in broadcastChannel('jobs').`);
  }
  // Tabs and their workers have a location.
  const inBrowser = 'location' in globalThis;
  // Made on first use, so that a fixed group touches no storage.
  let opened: Register | undefined;
  const open = (): Register => (opened ??= channelRegister(name));
  const register: Register = {
    read: async () => open().read(),
    compareAndSet: async (expected, next) => open().compareAndSet(expected, next),
  };
  return {
    leaseMs: inBrowser ? BROWSER_LEASE_MS : undefined,
    async connect(id, inbox) {
      // A page that is not a secure context has no Web Locks.
      const connect = inBrowser && navigator.locks ? connectWithWebLock : connectChannel;
      return { ...(await connect(name, id, inbox)), register };
    },
  };
}
