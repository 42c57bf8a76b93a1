import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const ranges = { ...manifest.dependencies, ...manifest.devDependencies };

/** Runs a program to its end and returns its output. A failure throws, with all that it printed. */
export function sh(cwd: string, program: string, ...args: string[]): string {
  try {
    return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe', timeout: 540_000 });
  } catch (error) {
    const { stdout, stderr } = error as { stdout: string; stderr: string };
    throw new Error(`${program} ${args.join(' ')} failed:\n${stdout}${stderr}`, { cause: error });
  }
}

export interface Project {
  folder: string;
  /** The installed `quorate` command. */
  command: string;
  remove(): void;
}

/**
 * An empty ESM project outside the repository, with the package installed as a user would.
 * `from` is what npm is given: by default a tarball of the present build.
 * `tools` are further packages, at the versions that this repository uses, if it does. `flags` go to npm.
 */
export function installedProject({
  from = '',
  tools = [] as string[],
  flags = [] as string[],
} = {}): Project {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-project-'));
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }\n');
  const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder];
  const source =
    from ||
    `./${sh(root, 'npm', ...pack)
      .trim()
      .split('\n')
      .at(-1)}`;
  const versions = tools.map((name) => (name in ranges ? `${name}@${ranges[name]}` : name));
  sh(
    folder,
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    ...flags,
    source,
    ...versions,
  );
  return {
    folder,
    command: join(folder, 'node_modules', '.bin', 'quorate'),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
