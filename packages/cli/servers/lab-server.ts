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
  const content = encodeURIComponent(JSON.stringify({ ...given, file, algorithm, version }));
  return html.replace(
    'name="quorate-given" content=""',
    `name="quorate-given" content="${content}"`,
  );
}

/** How often a file that cannot be bundled is tried again. */
const RETRY_MS = 1000;

/** The algorithm's bundle, as a module for the page to import. The server never runs it. */
async function moduleOf(
  { algorithm, export: name }: ServedFiles,
  read: Set<string>,
): Promise<{ text: string; failed: boolean }> {
  try {
    const { bundleForBrowser } = await import('../input/bundle.js');
    const { code, ...bundle } = await bundleForBrowser(algorithm!, read);
    const rest = JSON.stringify({ bundle, exportName: name });
    const text = `export const script = ${code}\nexport const { bundle, exportName } = ${rest};\n`;
    return { text, failed: false };
  } catch (error) {
    return { text: `throw new Error(${JSON.stringify(messageOf(error))});\n`, failed: true };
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
  // It is random, so that a page also reloads when the server has been started anew.
  let version = randomUUID();
  const noteSave = (): void => void (version = randomUUID());
  const watched = new Set<string>();
  const watch = (path: string): void => {
    if (!watched.has(path)) watchFile(path, { interval: POLL_MS }, noteSave);
    watched.add(path);
  };

  let failure: { text: string; at: number } | undefined;
  const bundle = async (): Promise<string> => {
    const read = new Set<string>();
    const { text, failed } = await moduleOf(given, read);
    read.forEach(watch);
    failure = failed ? { text, at: Date.now() } : undefined;
    return text;
  };
  // A file or a package that does not exist yet cannot be watched.
  const retry = async (): Promise<void> => {
    if (!failure || Date.now() - failure.at < RETRY_MS) return;
    const { text } = failure;
    failure.at = Date.now();
    if ((await bundle()) !== text) noteSave();
  };

  const handle: Handler = async (path, response) => {
    response.setHeader('Content-Security-Policy', "frame-ancestors 'none'");
    if (path === '/' || path === '/index.html')
      return respond(response, 200, pageOf(html, given, version), TYPES['.html']);
    if (path === '/given/file' && given.file) return respondWithFile(response, given.file);
    if (path === '/given/algorithm.js' && given.algorithm)
      return respond(response, 200, await bundle(), TYPES['.js']);
    if (path === '/given/version') return retry().then(() => respond(response, 200, version));
    const file = files.get(path);
    if (!file) return respond(response, 404, 'There is no such page.');
    // An asset's name holds a hash of its content.
    if (path.startsWith('/assets/'))
      response.setHeader('Cache-Control', 'max-age=31536000, immutable');
    respond(response, 200, readFileSync(file), TYPES[extname(file)]);
  };

  const server = await serve(handle, port);
  for (const path of [given.file, given.algorithm]) if (path) watch(realpathSync(path));
  return {
    url: server.url,
    close() {
      watched.forEach((path) => unwatchFile(path));
      server.close();
    },
  };
}
