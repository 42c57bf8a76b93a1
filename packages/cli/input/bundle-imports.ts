/** Tells esbuild what each import of a user's file stands for. */
import { createRequire, isBuiltin } from 'node:module';
import { dirname, extname, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isModuleNamespaceObject } from 'node:util/types';
import type { Loader, Plugin } from 'esbuild';
import { LIMITS } from '../../formats/limits.js';
import { PROVIDED } from '../../loader/provided.js';
import { packageFile, readText } from '../files.js';

export type Platform = 'node' | 'browser';

interface Options {
  entry: string;
  platform: Platform;
  /** Gains the name of each provided module that is imported. */
  provided: Set<string>;
  /** Gains the path of each of the user's files. */
  read: Set<string>;
}

const ownRequire = createRequire(packageFile('package.json'));

/** Few algorithms import these, so the command and the lab carry no copy of their own. */
const OTHER_ENTRY_POINTS = Object.keys(ownRequire('./package.json').exports).map(
  (subpath) => `quorate${subpath.slice(1)}`,
);

const quoted = JSON.stringify;

export const isPackageFile = (path: string): boolean => path.split(sep).includes('node_modules');

/** Stands before the first line of each file, since a bundle has only one `import.meta`. */
export function prefixOf(path: string): string {
  const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), env: {} };
  return `var __quorateMeta = ${quoted(meta)};`;
}

/** An ES module with these exports, so that esbuild refuses an import of any other name. */
const moduleOf = (names: string[], valueOf: (name: string) => string): string =>
  names
    .map((name, n) => `const $${n} = ${valueOf(name)}; export { $${n} as ${quoted(name)} };`)
    .join('\n');

const reexport = (module: object, expression: string): string =>
  moduleOf(
    Object.keys(module),
    (name) => `/* @__PURE__ */ (() => ${expression}[${quoted(name)}])()`,
  );

/** A real effect is never run in the lab, so a file may import what only its effects would call. */
function standInFor(builtin: string, module: object): string {
  const refusal = (name: string): string =>
    `function () { throw new Error(${quoted(`${name} of "${builtin}" needs Node.`)}); }`;
  const entries = Object.keys(module).map((name) => `${quoted(name)}: ${refusal(name)}`);
  return `module.exports = { ${entries.join(', ')} };`;
}

function loaderOf(path: string): Loader {
  const extension = extname(path).toLowerCase();
  return extension === '.tsx' ? 'tsx' : extension.endsWith('ts') ? 'ts' : 'jsx';
}

export function importsPlugin({ entry, platform, provided, read }: Options): Plugin {
  const require = createRequire(entry);
  const namespace = 'quorate-module';

  /** Node loads a package itself, since it may have native parts or read files beside it. */
  function loadedByNode(path: string): string {
    const [module, expression] = [require(path), `__quorate.require(${quoted(path)})`];
    if (isModuleNamespaceObject(module)) return reexport(module, expression);
    return `module.exports = ${expression};`;
  }

  return {
    name: 'quorate',
    setup(build) {
      build.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
        if (Object.hasOwn(PROVIDED, path) || isBuiltin(path)) return { path, namespace };
        if (OTHER_ENTRY_POINTS.includes(path)) {
          return {
            path: ownRequire.resolve(path),
            namespace: platform === 'node' ? namespace : 'file',
          };
        }
        if (pluginData || (kind !== 'dynamic-import' && kind !== 'require-call')) return undefined;
        // An import inside a function may never be reached, and must not fail until it is.
        const { errors } = await build.resolve(path, {
          kind,
          resolveDir,
          importer,
          pluginData: true,
        });
        return errors.length > 0 ? { path, namespace: 'missing' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'missing' }, ({ path }) => ({
        contents: `throw new Error(${quoted(`The import "${path}" cannot be found.`)});`,
      }));
      build.onLoad({ filter: /./, namespace }, async ({ path }) => {
        if (!Object.hasOwn(PROVIDED, path)) {
          const isNode = platform === 'node';
          return { contents: isNode ? loadedByNode(path) : standInFor(path, require(path)) };
        }
        provided.add(path);
        return { contents: reexport(await PROVIDED[path](), `__quorate.modules[${quoted(path)}]`) };
      });
      build.onLoad({ filter: /\.([cm]?[jt]sx?|node)$/i, namespace: 'file' }, ({ path }) => {
        if (path !== entry && isPackageFile(path)) {
          const isScript = platform === 'node' && !/tsx?$/.test(path);
          return isScript ? { contents: loadedByNode(path) } : undefined;
        }
        read.add(path);
        const source = readText(path, LIMITS.documentLength).replace(/^\uFEFF?(#!.*)?/, '');
        return { contents: prefixOf(path) + source, loader: loaderOf(path) };
      });
    },
  };
}
