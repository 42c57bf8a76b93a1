/** One TypeScript program for all the files with machines, since most of its cost is shared. */
import { join } from 'node:path';
import ts from 'typescript';
import { packageFile } from '../files.js';
import { optionsOf } from '../input/tsconfig.js';

/**
 * Through its barrel files, one machine may import a whole application. The nearest imports are
 * read up to this size, and what the others declare is guessed from its use.
 */
const CHARACTERS_PER_ROOT_MAX = 1_500_000;

const OPTIONS: ts.CompilerOptions = {
  // Without it, `null` and `undefined` vanish from every type.
  strict: true,
  allowJs: true,
  noEmit: true,
  types: [],
  lib: ['lib.es2024.d.ts', 'lib.dom.d.ts'],
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
};

type Resolution = ts.ResolvedModuleFull | undefined;

const resolutions = new Map<string, Resolution>();

function resolveImport(name: string, importer: string): Resolution {
  const key = `${join(importer, '..')}\n${name}`;
  if (!resolutions.has(key)) {
    const { paths, baseUrl, pathsBasePath, customConditions } = optionsOf(importer);
    const options = { ...OPTIONS, paths, baseUrl, pathsBasePath, customConditions };
    const from = (file: string): Resolution =>
      ts.resolveModuleName(name, file, options, ts.sys).resolvedModule;
    // Like the loader, this needs no XState beside the file.
    const own = (): Resolution =>
      name === 'xstate' ? from(packageFile('package.json')) : undefined;
    const found = name.split('/')[0] === 'quorate' ? undefined : (from(importer) ?? own());
    const isUntyped = found?.isExternalLibraryImport && /js/.test(found.extension);
    resolutions.set(key, isUntyped ? undefined : found);
  }
  return resolutions.get(key);
}

const scanned = new Map<string, { size: number; imports: string[] }>();

function scan(file: string): { size: number; imports: string[] } {
  if (!scanned.has(file)) {
    const text = ts.sys.readFile(file) ?? '';
    const imports = ts
      .preProcessFile(text, true, /\.c?js$/.test(file))
      .importedFiles.flatMap(
        ({ fileName }) => resolveImport(fileName, file)?.resolvedFileName ?? [],
      );
    scanned.set(file, { size: text.length, imports });
  }
  return scanned.get(file)!;
}

function filesNear(root: string): string[] {
  const [queue, near] = [new Set([root]), [] as string[]];
  let size = 0;
  for (const file of queue) {
    const isXState = file.includes('/node_modules/xstate/');
    if (size > CHARACTERS_PER_ROOT_MAX && !isXState) continue;
    near.push(file);
    if (!isXState) size += scan(file).size;
    for (const each of scan(file).imports) queue.add(each);
  }
  return near;
}

export function createProgram(roots: readonly string[]): ts.Program {
  // The lab reads a file again after each save.
  resolutions.clear();
  scanned.clear();
  const near = new Set(roots.flatMap(filesNear));
  const host = ts.createCompilerHost(OPTIONS, true);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeInfo;
  host.resolveModuleNameLiterals = (names, importer) =>
    names.map(({ text }) => {
      const found = resolveImport(text, importer);
      return { resolvedModule: found && near.has(found.resolvedFileName) ? found : undefined };
    });
  return ts.createProgram(roots, OPTIONS, host);
}
