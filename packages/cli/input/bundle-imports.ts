/** Tells esbuild what each import of a user's file stands for. */
import { existsSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, dirname, extname, isAbsolute, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isModuleNamespaceObject } from 'node:util/types';
import type {
  Loader,
  OnLoadResult,
  OnResolveArgs,
  OnResolveResult,
  Plugin,
  PluginBuild,
  ResolveResult,
} from 'esbuild';
import { LIMITS } from '../../formats/limits.js';
import { PROVIDED } from '../../loader/provided.js';
import { packageFile, readText } from '../files.js';

interface Options {
  entry: string;
  /** Loads a package in Node. Without it, the bundle is for a browser. */
  require?: (path: string) => unknown;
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

const STYLES = /\.(css|s[ac]ss|less|styl|pcss)$/i;
const COMPONENTS = /\.(vue|svelte|astro|mdx|graphql|gql|ya?ml|toml|wasm)$/i;

/** A stand-in for XState itself would hide the typing mistake. */
const isMisspelt = (path: string): boolean =>
  /^(xsta?te?|xstat\w|quorate)(\/|$)/i.test(path) && path !== 'xstate/graph';

export const isPackageFile = (path: string): boolean => path.split(sep).includes('node_modules');

/** Stands before the first line of each file, since a bundle has only one `import.meta`. */
export function prefixOf(path: string): string {
  const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), env: {} };
  return `var __quorateMeta = ${quoted(meta)};`;
}

/** An ES module with these exports, so that esbuild refuses an import of any other name. */
const moduleOf = (names: string[], valueOf: (name: string) => string): string =>
  names
    .map((name, n) => [name, `$${n}_${name.replace(/\W/g, '')}`])
    .map(
      ([name, local]) =>
        `const ${local} = ${valueOf(name)}; export { ${local} as ${quoted(name)} };`,
    )
    .join('\n');

const reexport = (module: object, expression: string): string =>
  moduleOf(
    Object.keys(module),
    (name) => `/* @__PURE__ */ (() => ${expression}[${quoted(name)}])()`,
  );

/** A real effect is never run in the lab, so a file may import what only its effects would call. */
function refusalsOf(builtin: string, module: object): string {
  const refusal = (name: string): string =>
    `function () { throw new Error(${quoted(`${name} of "${builtin}" needs Node.`)}); }`;
  const entries = Object.keys(module).map((name) => `${quoted(name)}: ${refusal(name)}`);
  return `module.exports = { ${entries.join(', ')} };`;
}

function loaderOf(path: string): Loader {
  const extension = extname(path).toLowerCase();
  return extension === '.tsx' ? 'tsx' : extension.endsWith('ts') ? 'ts' : 'jsx';
}

const standIn = (name: string, reason: string): OnLoadResult => ({
  contents: `module.exports = __quorate.standIn(${quoted(name)}, ${quoted(reason)});`,
});

/** As Vite has them: `?raw` is the text, and a picture or a font is its address. */
function assetAt(path: string, query: string): OnLoadResult {
  if (query === '?raw') return { contents: readText(path, LIMITS.documentLength), loader: 'text' };
  if (STYLES.test(path)) return { contents: 'module.exports = {};' };
  if (query === '?url' || (query === '' && !COMPONENTS.test(path)))
    return { contents: `module.exports = ${quoted(`/${basename(path)}`)};` };
  return standIn(basename(path) + query, 'needs a bundler plug-in');
}

/** Few projects need the compiler for this, and it is slow to load. */
async function aliased(
  build: PluginBuild,
  args: OnResolveArgs,
): Promise<ResolveResult | undefined> {
  if (/^[./]/.test(args.path) || !isAbsolute(args.importer)) return undefined;
  const { aliasesOf } = await import('./tsconfig.js');
  for (const path of aliasesOf(args.path, args.importer)) {
    const found = await resolved(build, { ...args, path });
    if (found) return found;
  }
  return undefined;
}

async function resolved(
  build: PluginBuild,
  { path, kind, resolveDir, importer }: OnResolveArgs,
): Promise<ResolveResult | undefined> {
  const result = await build.resolve(path, { kind, resolveDir, importer, pluginData: true });
  return result.errors.length === 0 ? result : undefined;
}

/** The nearest folder that exists on the way to a missing import. It changes when the import appears. */
function folderToHold(specifier: string, from: string): string {
  let path = dirname(join(from, specifier.startsWith('.') ? '' : 'node_modules', specifier));
  while (!existsSync(path)) path = dirname(path);
  return path;
}

export function importsPlugin({ entry, provided, read, require }: Options): Plugin {
  const namespace = 'quorate-module';

  /** Node loads a package itself if it can, since it may have native parts or read files beside it. */
  function loadedByNode(path: string): OnLoadResult {
    const [module, expression] = [require!(path), `__quorate.require(${quoted(path)})`];
    const isModule = isModuleNamespaceObject(module);
    return {
      contents: isModule
        ? reexport(module as object, expression)
        : `module.exports = ${expression};`,
    };
  }

  async function resolve(
    build: PluginBuild,
    args: OnResolveArgs,
  ): Promise<OnResolveResult | undefined> {
    const { path, pluginData } = args;
    if (pluginData) return undefined;
    if (Object.hasOwn(PROVIDED, path) || isBuiltin(path)) return { path, namespace };
    if (OTHER_ENTRY_POINTS.includes(path))
      return { path: ownRequire.resolve(path), namespace: require ? namespace : 'file' };
    const [, bare, suffix] = /^(.[^?]*)(.*)$/s.exec(path)!;
    const plain = { ...args, path: bare };
    const found = (await resolved(build, plain)) ?? (await aliased(build, plain));
    // A package's `browser` field may switch a module off, which only esbuild can express.
    if (found && !isAbsolute(found.path)) return undefined;
    if (found?.namespace === 'file')
      return { path: found.path, sideEffects: found.sideEffects, suffix };
    if (!found) read.add(folderToHold(path, args.resolveDir));
    return found || isMisspelt(path) ? undefined : { path, namespace: 'missing' };
  }

  return {
    name: 'quorate',
    setup(build) {
      build.onResolve({ filter: /./ }, (args) => resolve(build, args));
      build.onLoad({ filter: /./, namespace: 'missing' }, ({ path }) =>
        STYLES.test(path) ? { contents: '' } : standIn(path, 'not found'),
      );
      build.onLoad({ filter: /./, namespace }, async ({ path }) => {
        if (!Object.hasOwn(PROVIDED, path))
          return require ? loadedByNode(path) : { contents: refusalsOf(path, ownRequire(path)) };
        provided.add(path);
        return { contents: reexport(await PROVIDED[path](), `__quorate.modules[${quoted(path)}]`) };
      });
      build.onLoad({ filter: /./, namespace: 'file' }, ({ path, suffix }) => {
        const isOwn = path === entry || !isPackageFile(path);
        if (isOwn) read.add(path);
        if (suffix || !/\.([cm]?[jt]sx?|node|json)$/i.test(path)) return assetAt(path, suffix);
        if (/\.json$/i.test(path)) return undefined;
        if (isOwn) {
          const source = readText(path, LIMITS.documentLength).replace(/^\uFEFF?(#!.*)?/, '');
          return { contents: prefixOf(path) + source, loader: loaderOf(path) };
        }
        try {
          if (require && !/tsx?$/.test(path)) return loadedByNode(path);
        } catch {
          // It imports styles, awaits at the top or needs a browser. In the bundle it can.
        }
        if (path.endsWith('.node')) return standIn(basename(path), 'is a native add-on');
        return {
          contents: prefixOf(path) + readText(path).replace(/^#!.*/, ''),
          loader: loaderOf(path),
        };
      });
    },
  };
}
