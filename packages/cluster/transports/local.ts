import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { QuorateError } from '../../core/index.js';
import { Directory, pidOf } from './local/directory.js';
import { readFrames } from './local/framing.js';
import { IDLE_MS, isStale, Outgoing } from './local/outgoing.js';
import { Folder } from './registers/folder.js';
import { isRunning } from './registers/threads.js';
import { FIXED_NODES, type Connection, type Inbox, type Transport } from './transport.js';

export interface LocalOptions {
  /**
   * Where the sockets and the register are kept. Whoever may write to it may join. By default it is
   * `/tmp/quorate-UID`, which only this user can use.
   */
  directory?: string;
}

const REFRESH_MS = 2000;
/** Each new connection checks this many ids, so leftovers go faster than they come. */
const SWEEP_COUNT = 8;
const BACKLOG = 4096;

/** Removes what killed processes have left. It does no harm, but would pile up. */
function sweep(directory: Directory, inbox: Inbox): void {
  for (const { socketName, remove } of directory.sample(SWEEP_COUNT)) {
    if (isRunning(pidOf(socketName))) continue;
    // The pid proves nothing if the process is in another container.
    const probe = connect(directory.pathOf(socketName), () => probe.destroy());
    probe.on('error', (error) => {
      try {
        if (isStale(error, socketName)) remove();
      } catch (cause) {
        inbox.fail(cause);
      }
    });
  }
}

async function open(directory: Directory, id: string, inbox: Inbox): Promise<Connection> {
  const socketName = directory.newSocketName(id);
  const outgoing = new Outgoing(directory, socketName, (error) => inbox.fail(error));
  const incoming = new Set<Socket>();
  /** The first stays open though its file is deleted, so that the system always lists this socket. */
  const servers: Server[] = [];
  let closed = false;

  function accept(socket: Socket): void {
    incoming.add(socket);
    outgoing.forgetListings();
    socket.on('close', () => incoming.delete(socket));
    socket.on('error', (error) => 'code' in error || inbox.fail(error));
    readFrames(socket, (frame) => closed || inbox.receive(frame));
  }

  async function listen(): Promise<void> {
    if (servers.length > 1) servers.pop()!.close();
    directory.prepare();
    // Without `exclusive`, a worker of node:cluster would ask its primary to listen for it.
    const path = directory.pathOf(socketName);
    const server = createServer(accept).listen({ path, exclusive: true, backlog: BACKLOG });
    servers.push(server);
    await once(server, 'listening');
    server.on('error', (error) => inbox.fail(error));
    if (!closed) directory.add(id, socketName);
  }

  async function refresh(): Promise<void> {
    if (!directory.refresh(id, socketName)) await listen();
  }

  try {
    await listen();
    sweep(directory, inbox);
  } catch (error) {
    for (const server of servers) server.close();
    throw error;
  }
  const timers = [
    setInterval(() => refresh().catch((error) => inbox.fail(error)), REFRESH_MS),
    setInterval(() => outgoing.closeIdle(), IDLE_MS),
  ];
  return {
    register: directory.register,
    send: (to, frame) => outgoing.send(to, frame, to === id || to === FIXED_NODES),
    watch: (watched, ended) => outgoing.watch(watched, ended),
    async close() {
      closed = true;
      for (const timer of timers) clearInterval(timer);
      // Our last frames go first, because a closed socket tells the peers that we have ended.
      await outgoing.close();
      for (const server of servers) server.close();
      for (const socket of incoming) socket.destroy();
      directory.remove(id, socketName);
    },
  };
}

/**
 * Joins the processes of one machine, with no broker. Each listens on a Unix socket, or
 * on Windows a named pipe, and talks straight to the others.
 */
export function local(name: string, options: LocalOptions = {}): Transport {
  if (typeof name !== 'string') throw new QuorateError(`local needs a name, as in local('jobs').`);
  if (Object.entries(options).some(([key, value]) => key !== 'directory' || value === '')) {
    throw new QuorateError(`The only option of local is "directory", which is a path.`);
  }
  const directory = new Directory(
    new Folder(options.directory && resolve(options.directory)),
    name,
  );
  return { connect: (id, inbox) => open(directory, id, inbox) };
}
