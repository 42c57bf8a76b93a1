/** Finds the compiler options of a file, also where its tsconfig.json only has `references`. */
import { dirname, resolve, sep } from 'node:path';
import ts from 'typescript';

const parsed = new Map<string, ts.ParsedCommandLine | undefined>();

function configAt(path: string): ts.ParsedCommandLine | undefined {
  if (!parsed.has(path)) {
    // A large project takes long to list, and its folders say enough.
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    parsed.set(path, ts.getParsedCommandLineOfConfigFile(path, undefined, host));
  }
  return parsed.get(path);
}

function withReferences(path: string, seen = new Set<string>()): ts.ParsedCommandLine[] {
  const config = seen.has(path) ? undefined : configAt(path);
  seen.add(path);
  const references = (config?.projectReferences ?? []).map(ts.resolveProjectReferencePath);
  return config ? [config, ...references.flatMap((each) => withReferences(each, seen))] : [];
}

export function optionsOf(file: string): ts.CompilerOptions {
  const nearest = ['tsconfig.json', 'jsconfig.json']
    .flatMap((name) => ts.findConfigFile(dirname(file), ts.sys.fileExists, name) ?? [])
    .sort((a, b) => b.length - a.length)[0];
  const configs = nearest ? withReferences(nearest) : [];
  const includes = ({ wildcardDirectories = {} }: ts.ParsedCommandLine): boolean =>
    Object.keys(wildcardDirectories).some((folder) => file.startsWith(resolve(folder) + sep));
  return (
    (configs.find(includes) ?? configs.find(({ options }) => options.paths) ?? configs[0])
      ?.options ?? {}
  );
}

/** The absolute paths that `paths` and `baseUrl` give a specifier, the best first. */
export function aliasesOf(specifier: string, importer: string): string[] {
  const { paths = {}, baseUrl, pathsBasePath } = optionsOf(importer);
  const aliases = Object.entries(paths)
    .sort(([a], [b]) => b.split('*')[0].length - a.split('*')[0].length)
    .flatMap(([pattern, targets]) => {
      const [prefix, suffix] = pattern.split('*');
      if (suffix === undefined) return pattern === specifier ? targets : [];
      if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) return [];
      const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
      return targets.map((target) => target.replace('*', () => middle));
    });
  const base = baseUrl ?? String(pathsBasePath);
  return [...aliases, ...(baseUrl ? [specifier] : [])].map((path) => resolve(base, path));
}
