/**
 * Loads a user's .ts or .js file, wherever it lies. Its imports of xstate, immer and quorate get
 * this package's copies, so it needs no project round it, and there is one XState in the process.
 */
import { Console } from 'node:console';
import { realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { transform } from 'sucrase';
import { messageOf, suggest, type Algorithm } from '../../core/index.js';
import { exportedAlgorithm } from '../../core/algorithm/validate.js';
import { LIMITS } from '../../formats/limits.js';
import { readText } from '../files.js';
import { ownFiles, placed, PlacedError, shownPath } from './user-source.js';

type Exports = Record<string, unknown>;

const PROVIDED: Record<string, () => Promise<object>> = {
  xstate: () => import('xstate'),
  'xstate/actions': () => import('xstate/actions'),
  'xstate/guards': () => import('xstate/guards'),
  immer: () => import('immer'),
  quorate: () => import('../../index.js'),
  'quorate/core': () => import('../../core.js'),
  'quorate/machines': () => import('../../../machines/index.js'),
};

/** What a user's file logs goes to stderr, and cannot spoil the result on stdout. */
const ownConsole = new Console(process.stderr);

/** Sucrase writes each import as a `require`, on the line where it stood. */
const REQUIRE = /\brequire\((['"])([^'"\n]+)\1\)/g;
export const importsIn = (code: string): string[] =>
  Array.from(code.matchAll(REQUIRE), ([, , specifier]) => specifier);

/** The file as CommonJS, line for line. */
export function compile(path: string): string {
  const source = readText(path, LIMITS.documentLength).replace(/^#!/, '//');
  try {
    return transform(source, {
      transforms: /\.[cm]?js$/.test(path) ? ['imports'] : ['typescript', 'imports'],
      disableESTransforms: true,
    }).code.replace(/\bimport\.meta(?=\.(url|filename|dirname)\b)/g, '__meta');
  } catch (error) {
    const { line, column } = (error as { loc?: { line: number; column: number } }).loc ?? {};
    if (line === undefined) throw new PlacedError(`${shownPath(path)}: ${messageOf(error)}`);
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    const text = source.split(/\r?\n/)[line - 1] ?? '';
    const caret = `${text.slice(0, column! - 1).replace(/[^\t]/g, ' ')}^`;
    const excerpt = text.length > 160 ? '' : `\n  ${text}\n  ${caret}`;
    throw new PlacedError(`${shownPath(path)}:${line}: Syntax error: ${reason}.${excerpt}`);
  }
}

/** The file that a relative import means, by TypeScript's rules. */
function locate(specifier: string, importer: string): string {
  const path = resolve(dirname(importer), specifier);
  const endings = ['.ts', '.js', '/index.ts', '/index.js'];
  const tried = [path, path.replace(/js$/, 'ts'), ...endings.map((ending) => path + ending)];
  const found = tried.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  if (found) return realpathSync(found);
  throw new Error(`There is no file for the import "${specifier}".`);
}

/** Refuses a name that a module does not export, as a real `import` would. */
function checkNames(code: string, specifier: string, exports: Exports): void {
  // Sucrase writes `var _xstate = require('xstate')`, and then `_xstate.setup` for each use.
  const alias = new RegExp(`var (_\\w+) = require\\(['"]${specifier}['"]\\)`).exec(code)?.[1];
  if (alias === undefined) return;
  for (const [, name] of code.matchAll(new RegExp(`\\b${alias}\\.(\\w+)`, 'g'))) {
    if (name in exports) continue;
    throw new Error(
      `"${specifier}" has no export "${name}". ${suggest(name, Object.keys(exports))}`,
    );
  }
}

class Loader {
  private readonly modules = new Map<string, { exports: Exports }>();

  async load(path: string): Promise<Exports> {
    const known = this.modules.get(path);
    if (known) return known.exports;
    const module = { exports: {} };
    this.modules.set(path, module);
    ownFiles.add(path);
    const code = compile(path);
    const imports = new Map<string, PromiseSettledResult<unknown>>();
    // A match may stand in a comment, so a failure counts only when the import is reached.
    for (const specifier of importsIn(code)) {
      imports.set(specifier, (await Promise.allSettled([this.import(specifier, path)]))[0]);
    }
    const require = (specifier: string): unknown => {
      const outcome = imports.get(specifier);
      if (outcome?.status === 'rejected') {
        // A new error has the line of the import. One from another file has its own already.
        const { reason } = outcome;
        throw reason instanceof PlacedError ? reason : new Error(messageOf(reason));
      }
      if (Object.hasOwn(PROVIDED, specifier)) checkNames(code, specifier, Object(outcome?.value));
      return outcome ? outcome.value : createRequire(path)(specifier);
    };
    try {
      const body = `return (async () => {${code}\n})()`;
      const run = compileFunction(body, ['module', 'exports', 'require', '__meta', 'console'], {
        filename: path,
      });
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      await run(module, module.exports, require, meta, ownConsole);
    } catch (error) {
      throw placed(error, shownPath(path));
    }
    return module.exports;
  }

  private async import(specifier: string, importer: string): Promise<unknown> {
    if (Object.hasOwn(PROVIDED, specifier)) {
      return { ...(await PROVIDED[specifier]()), __esModule: true };
    }
    if (/^\.{0,2}\//.test(specifier) && !specifier.endsWith('.json')) {
      return this.load(locate(specifier, importer));
    }
    const require = createRequire(importer);
    try {
      require.resolve(specifier);
    } catch {
      const fix = suggest(specifier, Object.keys(PROVIDED));
      const advice = fix.endsWith('?') ? fix : 'Is it installed beside this file?';
      throw new Error(`The import "${specifier}" cannot be found. ${advice}`);
    }
    return require(specifier);
  }
}

export async function loadAlgorithmFile(file: string): Promise<Algorithm> {
  readText(file, LIMITS.documentLength);
  const exports = await new Loader().load(realpathSync(file));
  return exportedAlgorithm(exports, file);
}
