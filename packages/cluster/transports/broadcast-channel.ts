import { QuorateError } from '../../core/index.js';
import { channelRegister } from './registers/channel.js';
import { RollCall } from './roll-call.js';
import {
  PRESENT_NODES,
  type Connection,
  type Inbox,
  type Register,
  type Transport,
} from './transport.js';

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

/**
 * Clearing a site's data gives new pages a new set of Web Locks, while the channel still joins them
 * to the old pages. So only a lock that was seen held proves an end by its release. A lock that is
 * missing counts only if nobody answers to its id, and both nodes came after the last clearing.
 */
async function connectWithWebLock(
  name: string,
  id: string,
  inbox: Inbox,
  register: Register,
): Promise<Connection> {
  const { locks } = navigator;
  const prefixOf = (each: string): string => `quorate:${JSON.stringify([name, each])}:`;
  const release = await new Promise<() => void>((held, reject) => {
    locks.request(prefixOf(id) + crypto.randomUUID(), () => new Promise<void>(held)).catch(reject);
  });
  const connection = connectChannel(name, id, inbox);
  const roll = new RollCall(name, id);

  async function hasEnded(watched: string, signal: AbortSignal): Promise<boolean> {
    const { held = [] } = await locks.query();
    const seen = held.filter((lock) => lock.name?.startsWith(prefixOf(watched)));
    for (const lock of seen) await locks.request(lock.name!, { mode: 'shared', signal }, () => {});
    const isProved = seen.length > 0 && watched !== PRESENT_NODES;
    return (isProved || (await roll.isAbsent(watched))) && !signal.aborted;
  }

  return {
    register: {
      ...register,
      async read() {
        await roll.sign();
        return register.read();
      },
    },
    send: connection.send,
    close() {
      void connection.close();
      roll.close();
      release();
    },
    watch(watched, ended) {
      const watching = new AbortController();
      const { signal } = watching;
      hasEnded(watched, signal).then(
        (isOver) => isOver && ended(),
        (error) => signal.aborted || inbox.fail(error),
      );
      return () => watching.abort();
    },
  };
}

/** Joins the worker threads of one process, or the tabs and workers of one origin. */
export function broadcastChannel(name: string): Transport {
  if (typeof name !== 'string') {
    throw new QuorateError(`broadcastChannel needs a name, as in broadcastChannel('jobs').`);
  }
  if (typeof BroadcastChannel !== 'function') {
    throw new QuorateError('This runtime has no BroadcastChannel.');
  }
  // Deno has a location and Web Locks, but no IndexedDB.
  const inBrowser = 'indexedDB' in globalThis;
  // Made on first use, so that a fixed group touches no storage.
  let opened: Register | undefined;
  const open = (): Register => (opened ??= channelRegister(name));
  const register: Register = {
    read: async () => open().read(),
    compareAndSet: async (expected, next) => open().compareAndSet(expected, next),
    // A page without Web Locks has only the answers of the others to go by.
    isNew: async () => open().isNew?.() ?? true,
  };
  return {
    leaseMs: inBrowser ? BROWSER_LEASE_MS : undefined,
    async connect(id, inbox) {
      // A page that is not a secure context has no Web Locks.
      if (inBrowser && navigator.locks) return connectWithWebLock(name, id, inbox, register);
      return { ...connectChannel(name, id, inbox), register };
    },
  };
}
