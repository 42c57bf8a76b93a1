/** Bundles a user's file with esbuild, which knows TypeScript, TSX and the `paths` of a tsconfig. */
import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { BuildFailure, Message } from 'esbuild';
import { QuorateError, suggest } from '../../core/errors.js';
import { LIMITS } from '../../formats/limits.js';
import type { Bundle } from '../../loader/load.js';
import { PROVIDED } from '../../loader/provided.js';
import { SourceLocatedError } from '../../core/source-location.js';
import { readText } from '../files.js';
import { importsPlugin, isPackageFile, prefixOf, type Platform } from './bundle-imports.js';

const EXCERPT_LENGTH_MAX = 160;

/** A component's styles and pictures play no part in its machine. */
const ASSETS = 'css scss sass less svg png jpg jpeg gif webp avif woff woff2'.split(' ');

/** A path from the working folder, unless that would climb far. */
const shownPath = (path: string): string =>
  relative('', path).replace(/^(\.\.[\\/]){3}.*/, () => resolve(path));

async function adviceOn({ text, notes }: Message): Promise<string> {
  const [, module, name] = /^No matching export in ".*?:(.*)" for import "(.*)"$/.exec(text) ?? [];
  if (Object.hasOwn(PROVIDED, module)) return suggest(name, Object.keys(await PROVIDED[module]()));
  const specifier = /^Could not resolve "(.*)"$/.exec(text)?.[1];
  if (specifier === undefined) return notes.find((note) => note.text.endsWith('?'))?.text ?? '';
  if (specifier.startsWith('.')) return 'There is no such file.';
  const fix = suggest(specifier, Object.keys(PROVIDED));
  return fix.endsWith('?') ? fix : 'Is it installed beside this file?';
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

/**
 * Compiles a file and its imports, and runs none of the user's own. `read` gains the path of each
 * of the user's files, also when the bundling fails.
 */
export async function bundleFile(
  file: string,
  platform: Platform,
  read = new Set<string>(),
): Promise<Bundle> {
  readText(file, LIMITS.documentLength);
  const path = realpathSync(file);
  const name = shownPath(path);
  const provided = new Set<string>();
  const { build } = await import('esbuild').catch((cause: unknown) => {
    const advice = 'Install Quorate again without --omit=optional.';
    throw new QuorateError(`${name}: compiling it needs esbuild. ${advice}`, { cause });
  });
  const { outputFiles } = await build({
    stdin: {
      contents: `import * as all from ${JSON.stringify(path)}; __quorate.exports = all;`,
      resolveDir: dirname(path),
    },
    banner: { js: '(async (__quorate) => { const { require, console, process } = __quorate; {' },
    footer: { js: '} return __quorate.exports; })' },
    define: {
      'import.meta': '__quorateMeta',
      __dirname: '__quorateMeta.dirname',
      __filename: '__quorateMeta.filename',
    },
    plugins: [importsPlugin({ entry: path, platform, provided, read })],
    loader: Object.fromEntries(ASSETS.map((extension) => [`.${extension}`, 'empty'])),
    platform,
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
  const [map, code] = outputFiles.map(({ text }) => text);
  const sources = (JSON.parse(map).sources as string[])
    .map((source) => [source, resolve(decodeURI(source))])
    .filter(([, own]) => read.has(own) && (own === path || !isPackageFile(own)))
    .map(([source, own]) => [source, shownPath(own)]);
  return { name, code, map, sources: Object.fromEntries(sources), provided: [...provided] };
}
