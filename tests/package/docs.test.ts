/** Compiles and runs the manual's TypeScript against the installed package. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { blocksOf, pages, read } from '../docs/manual.js';
import { installedProject, sh, type Project } from './project.js';

const COMPILER_OPTIONS = {
  strict: true,
  target: 'ES2023',
  lib: ['ES2023', 'ESNext.Disposable', 'DOM', 'DOM.Iterable'],
  module: 'NodeNext',
  jsx: 'react-jsx',
  types: ['node', 'jest'],
  skipLibCheck: true,
};
const EXIT_WITHIN_MS = 50_000;

/** What the reader's project holds, by path, and the programs among those files. */
const files = new Map<string, string>();
const programs: { title: string; folder: string; file: string }[] = [];

// Each page has a folder. A block that replaces a file moves on to a copy of that folder.
for (const page of pages) {
  const saved = new Map<string, string>();
  let folder = page.replace(/\W/g, '-');
  for (const { language, code, line, file: name, fragment } of blocksOf(page)) {
    const isProgram = /^(ts|tsx|typescript)$/.test(language);
    if (fragment || !(isProgram || name)) continue;
    const file = name ?? `line-${line}.${language === 'tsx' ? 'tsx' : 'ts'}`;
    if (saved.has(file)) folder = `${page.replace(/\W/g, '-')}-${line}`;
    if (name) saved.set(name, code);
    for (const [path, text] of [...saved, [file, code]]) files.set(join(folder, path), text);
    if (isProgram) programs.push({ title: `${page}:${line} ${name ?? ''}`, folder, file });
  }
}

/** The packages that the examples import beside ours, with their types. */
function importedPackages() {
  const code = [...files.values()].join('\n');
  const imported = [...code.matchAll(/from '((?:@[\w-]+\/)?[\w-]+)[/']/g)].map((match) => match[1]);
  const { devDependencies } = JSON.parse(read('package.json'));
  const wanted = imported.flatMap((name) => [name, `@types/${name}`]);
  return [...new Set(wanted)].filter((name) => name in devDependencies);
}

let project: Project;
let compilerErrors = '';

beforeAll(() => {
  const tools = ['typescript', 'jest', 'ts-jest', '@types/node', '@types/jest'];
  project = installedProject({ tools: [...tools, ...importedPackages()] });
  files.set('tsconfig.json', JSON.stringify({ compilerOptions: COMPILER_OPTIONS }));
  for (const [path, text] of files) {
    mkdirSync(dirname(join(project.folder, path)), { recursive: true });
    writeFileSync(join(project.folder, path), text);
  }
  try {
    sh(project.folder, process.execPath, 'node_modules/typescript/bin/tsc');
  } catch (error) {
    compilerErrors = (error as Error).message;
  }
}, 600_000);

afterAll(() => project?.remove());

test('every example compiles under strict TypeScript', () => {
  expect(programs.length).toBeGreaterThan(0);
  expect(compilerErrors).toBe('');
});

/** A page that shows a Jest configuration is tested with it. On any other, Jest gets compiled code. */
function jestArguments(folder: string, file: string) {
  const jest = ['--experimental-vm-modules', join(project.folder, 'node_modules/jest/bin/jest.js')];
  if (files.has(join(folder, 'jest.config.js'))) return [...jest, '--runTestsByPath', file];
  return [...jest, '--config', '{ "transform": {} }', '--runTestsByPath', compiled(file)];
}

const compiled = (file: string) => file.replace(/\.tsx?$/, '.js');

test.each(programs.map((program) => [program.title, program] as const))(
  '%s runs and exits',
  (_, { folder, file }) => {
    const args = file.endsWith('.test.ts') ? jestArguments(folder, file) : [compiled(file)];
    const options = { cwd: join(project.folder, folder), timeout: EXIT_WITHIN_MS };
    expect(() => execFileSync(process.execPath, args, { ...options, stdio: 'pipe' })).not.toThrow();
  },
);
