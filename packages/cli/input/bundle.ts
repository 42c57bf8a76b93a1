/** Bundles a user's file with esbuild, which knows TypeScript, TSX and the `paths` of a tsconfig. */
import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { BuildFailure, Message } from 'esbuild';
import { suggest } from '../../core/errors.js';
import { LIMITS } from '../../formats/limits.js';
import type { Bundle } from '../../loader/load.js';
import { PROVIDED } from '../../loader/provided.js';
import { SourceLocatedError } from '../../core/source-location.js';
import { BROWSER_GLOBALS } from '../../loader/stand-ins.js';
import { readText } from '../files.js';
import { importsPlugin, prefixOf } from './bundle-imports.js';
import { withFailuresCaught } from './bundle-statements.js';

const EXCERPT_LENGTH_MAX = 160;

/** A path from the working folder, unless that would climb far. */
export const shownPath = (path: string): string =>
  relative('', path).replace(/^(\.\.[\\/]){3}.*/, () => resolve(path));

async function adviceOn({ text, notes }: Message): Promise<string> {
  const [, module, name] = /^No matching export in ".*?:(.*)" for import "(.*)"$/.exec(text) ?? [];
  if (Object.hasOwn(PROVIDED, module)) return suggest(name, Object.keys(await PROVIDED[module]()));
  const specifier = /^Could not resolve "(.*)"$/.exec(text)?.[1];
  if (specifier === undefined) return notes.find((note) => note.text.endsWith('?'))?.text ?? '';
  return suggest(specifier, Object.keys(PROVIDED));
}

/** The file and line, the reason, and the line itself with a caret under the place. */
async function describe(error: Message, name: string): Promise<string> {
  const reason = `${error.text.replace(/\.$/, '').replace('"quorate-module:', '"')}. ${await adviceOn(error)}`;
  const { location } = error;
  if (!location || location.namespace) return `${name}: ${reason.trim()}`;
  const prefix = prefixOf(resolve(location.file));
  const upToCaret = Buffer.from(location.lineText).subarray(0, location.column).toString();
  const [text, before] = [location.lineText, upToCaret].map((part) => part.replace(prefix, ''));
  const caret = `${before.replace(/[^\t]/gu, ' ')}^`;
  const excerpt = text.length > EXCERPT_LENGTH_MAX ? '' : `\n  ${text}\n  ${caret}`;
  return `${shownPath(location.file)}:${location.line}: ${reason.trim()}${excerpt}`;
}

const NODE_DEFINES = Object.fromEntries(
  BROWSER_GLOBALS.filter((name) => !(name in globalThis)).map((name) => [
    name,
    `__quorate.browser.${name}`,
  ]),
);

/** Code that asks whether it runs in a browser gets the true answer. The length stays, for the source map. */
const withTrueTypeof = (code: string): string =>
  code.replace(/typeof __quorate\.browser\.\w+(?![\w.?[])/g, (text) =>
    '"undefined"'.padEnd(text.length),
  );

/** The inner function lets the user's code declare `process` or `require` too. */
const scriptOf = (code: string, samples: string): string =>
  `(async (__quorate) => { const { require, console, process } = __quorate; await (async () => { ${code}
})(); return { exports: __quorate.exports, samples: ${samples} }; })`;

/** Compiles a file and its imports, and runs none of the user's own. */
async function compile(
  file: string,
  read: Set<string>,
  require?: (path: string) => unknown,
): Promise<Bundle> {
  readText(file, LIMITS.documentLength);
  const path = realpathSync(file);
  const name = shownPath(path);
  const provided = new Set<string>();
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    stdin: {
      contents: `import * as all from ${JSON.stringify(path)}; __quorate.exports = all;`,
      resolveDir: dirname(path),
    },
    define: {
      'import.meta': '__quorateMeta',
      __dirname: '__quorateMeta.dirname',
      __filename: '__quorateMeta.filename',
      ...(require && NODE_DEFINES),
    },
    plugins: [importsPlugin({ entry: path, provided, read, require })],
    platform: require ? 'node' : 'browser',
    target: 'node20.19',
    bundle: true,
    format: 'esm',
    sourcemap: 'external',
    sourcesContent: false,
    absWorkingDir: process.cwd(),
    outfile: 'bundle.js',
    write: false,
    logLevel: 'silent',
  }).catch(async (failure: Partial<BuildFailure>) => {
    throw failure.errors?.[0]
      ? new SourceLocatedError(await describe(failure.errors[0], name))
      : failure;
  });
  const [map, plain] = outputFiles.map(({ text }) => text);
  const code = withFailuresCaught(withTrueTypeof(plain));
  const sources = (JSON.parse(map).sources as string[])
    .map((source) => [source, resolve(decodeURI(source))])
    .filter(([, own]) => read.has(own))
    .map(([source, own]) => [source, shownPath(own)]);
  return { name, code, map, sources: Object.fromEntries(sources), provided: [...provided] };
}

/** The text of the samples for the machines of a bundle. It takes the compiler, which is slow to load. */
export async function samplesFor({ name, sources }: Bundle): Promise<string> {
  const { sampleScript } = await import('../samples/script.js');
  return sampleScript(
    resolve(name),
    Object.values(sources).map((file) => resolve(file)),
    shownPath,
  );
}

/** For Node, where `require` loads the packages. Samples are read later, if they turn out to be needed. */
export async function bundleForNode(
  file: string,
  require: (path: string) => unknown,
): Promise<Bundle> {
  const bundle = await compile(file, new Set(), require);
  return { ...bundle, code: scriptOf(bundle.code, 'undefined') };
}

/** `read` gains the path of each of the user's files, also when the bundling fails. */
export async function bundleForBrowser(file: string, read: Set<string>): Promise<Bundle> {
  const bundle = await compile(file, read);
  const isProtocol = /\bdefineAlgorithm\b/.test(readText(file));
  return {
    ...bundle,
    code: scriptOf(bundle.code, isProtocol ? 'undefined' : await samplesFor(bundle)),
  };
}
