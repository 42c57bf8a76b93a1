/** A web server for one person: it listens on loopback and answers only its own pages. */
import { spawn } from 'node:child_process';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, QuorateError } from '../../core/errors.js';
import { note } from '../output/output.js';

const HOST = '127.0.0.1';

export interface Served {
  url: string;
  /** Stops listening and ends every open response. */
  close(): void;
}

/** Answers a GET or HEAD. `path` is as it was sent, without the query. */
export type Handler = (path: string, response: ServerResponse, request: IncomingMessage) => unknown;

export function respond(
  response: ServerResponse,
  status: number,
  body: string | Uint8Array,
  type = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { 'Content-Type': type }).end(body);
}

/** A foreign Host is a site whose name was pointed at loopback. A foreign Origin is its script. */
function isOwn({ headers, socket }: IncomingMessage): boolean {
  const port = socket.localPort === 80 ? '' : `:${socket.localPort}`;
  const host = headers.host?.toLowerCase();
  if (host !== HOST + port && host !== `localhost${port}`) return false;
  return headers.origin === undefined || headers.origin === `http://${host}`;
}

export async function serve(handle: Handler, port = 0): Promise<Served> {
  const server = createServer(async (request, response) => {
    response.setHeader('Cache-Control', 'no-store');
    response.setHeader('X-Content-Type-Options', 'nosniff');
    response.setHeader('Cross-Origin-Resource-Policy', 'same-origin');
    response.setHeader('Referrer-Policy', 'no-referrer');
    if (!isOwn(request)) return respond(response, 403, 'This server answers only its own pages.');
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      return respond(response.setHeader('Allow', 'GET, HEAD'), 405, 'This server is read-only.');
    }
    try {
      await handle(request.url!.split('?')[0], response, request);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else respond(response, 500, messageOf(error));
    }
  });
  await new Promise<void>((resolve, reject) => {
    server.once('error', ({ code, message }: NodeJS.ErrnoException) => {
      const reason = code === 'EADDRINUSE' ? 'it is in use. Choose another, or none' : message;
      reject(new QuorateError(`--port: cannot listen on ${port}: ${reason}.`));
    });
    server.listen(port, HOST, resolve);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/** Opens an address in the user's browser. Where there is none, the printed address must do. */
export function openBrowser(url: string): void {
  spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => note('No browser could be opened. Open the address yourself.'))
    .unref();
}

/** Resolves at Ctrl-C, or when the process is asked to end. */
export const interrupted = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve());
  });
