/** Serves the lab: its built files, and the files that it was given. No address becomes a path. */
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  unwatchFile,
  watchFile,
} from 'node:fs';
import type { ServerResponse } from 'node:http';
import { basename, extname } from 'node:path';
import { messageOf, QuorateError } from '../../core/errors.js';
import { packageFile, readText } from '../files.js';
import { respond, serve, type Handler, type Served } from './serve.js';

export interface ServedFiles {
  /** A scenario, a trace, a typed diagram or a log. */
  file?: string;
  /** If `file` is the record of one node in a real run: those of the others. */
  others?: string[];
  /** An algorithm's file. */
  algorithm?: string;
  /** Which of that file's exports to open. */
  export?: string;
  /** What the page opens first. */
  link: string;
  inspectorUrl?: string;
}

const TYPES: Partial<Record<string, string>> = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** Editors save by renaming, which a watch on the file itself does not survive. Polling does. */
const POLL_MS = 200;

function builtFiles(): Map<string, string> {
  const folder = packageFile('dist/lab');
  if (!existsSync(`${folder}/index.html`)) {
    throw new QuorateError('The lab has not been built. Run: npm run build');
  }
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(extname);
  return new Map(names.map((name) => [`/${name.replaceAll('\\', '/')}`, `${folder}/${name}`]));
}

function pageOf(html: string, given: ServedFiles, version: string): string {
  const [file, algorithm] = [given.file, given.algorithm].map((path) => path && basename(path));
  const others = given.others?.map((path) => basename(path));
  const content = encodeURIComponent(
    JSON.stringify({ ...given, file, others, algorithm, version }),
  );
  return html.replace(
    'name="quorate-given" content=""',
    `name="quorate-given" content="${content}"`,
  );
}

/** The algorithm's bundle, as a module for the page to import. The server never runs it. */
async function moduleOf(
  { algorithm, export: name }: ServedFiles,
  read: Set<string>,
): Promise<string> {
  try {
    const { bundleForBrowser } = await import('../input/bundle.js');
    const { code, ...bundle } = await bundleForBrowser(algorithm!, read);
    const rest = JSON.stringify({ bundle, exportName: name });
    return `export const script = ${code}\nexport const { bundle, exportName } = ${rest};\n`;
  } catch (error) {
    return `throw new Error(${JSON.stringify(messageOf(error))});\n`;
  }
}

/** A file that is missing for a moment is news for the page to show, and no failure of the server. */
function respondWithFile(response: ServerResponse, file: string): void {
  try {
    respond(response, 200, readText(file));
  } catch (error) {
    respond(response.setHeader('Quorate-Error', '1'), 200, messageOf(error));
  }
}

export async function serveLab(given: ServedFiles, port?: number): Promise<Served> {
  const files = builtFiles();
  const html = readFileSync(files.get('/index.html')!, 'utf8');
  // They are random, so that a page also reloads when the server has been started anew.
  const versions = { code: randomUUID(), data: randomUUID() };
  const version = (): string => `${versions.code} ${versions.data}`;
  const noteSave = (kind: keyof typeof versions): void => void (versions[kind] = randomUUID());
  const watched = new Set<string>();
  const watch = (path: string, kind: keyof typeof versions): void => {
    if (!watched.has(path)) watchFile(path, { interval: POLL_MS }, () => noteSave(kind));
    watched.add(path);
  };
  const data = new Map<string, string>(
    given.others?.map((file, index) => [`/given/file/${index + 1}`, file]),
  );
  if (given.file) data.set('/given/file', given.file);

  const bundle = async (): Promise<string> => {
    const read = new Set<string>();
    const text = await moduleOf(given, read);
    for (const path of read) watch(path, 'code');
    return text;
  };

  const handle: Handler = async (path, response) => {
    response.setHeader('Content-Security-Policy', "frame-ancestors 'none'");
    if (path === '/' || path === '/index.html')
      return respond(response, 200, pageOf(html, given, version()), TYPES['.html']);
    if (data.has(path)) return respondWithFile(response, data.get(path)!);
    if (path === '/given/algorithm.js' && given.algorithm)
      return respond(response, 200, await bundle(), TYPES['.js']);
    if (path === '/given/version') return respond(response, 200, version());
    const file = files.get(path);
    if (!file) return respond(response, 404, 'There is no such page.');
    // An asset's name holds a hash of its content.
    if (path.startsWith('/assets/'))
      response.setHeader('Cache-Control', 'max-age=31536000, immutable');
    respond(response, 200, readFileSync(file), TYPES[extname(file)]);
  };

  const server = await serve(handle, port);
  for (const path of data.values()) watch(realpathSync(path), 'data');
  if (given.algorithm) watch(realpathSync(given.algorithm), 'code');
  return {
    url: server.url,
    close() {
      watched.forEach((path) => unwatchFile(path));
      server.close();
    },
  };
}
