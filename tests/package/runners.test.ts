/** The packed package under each test runner and compiler setting, as they come. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installedProject, root, sh, type Project } from './project.js';

const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entryPoints = Object.keys(exports)
  .filter((subpath) => !subpath.endsWith('.json'))
  .map((subpath) => `quorate${subpath.slice(1)}`);
const importAll = entryPoints.map((name, n) => `import * as entry${n} from '${name}';`).join('\n');

const TEST = `${importAll}
import { check, QuorateError, simulate } from 'quorate';
import { join, memory } from 'quorate/cluster';
import { readScenario } from 'quorate/formats';
import { loadAlgorithm, ricartAgrawala } from 'quorate/machines';
import { StateMachine } from 'xstate';

test('it works', async () => {
  for (const entry of [${entryPoints.map((_, n) => `entry${n}`)}]) expect(entry).toBeDefined();
  expect(ricartAgrawala.machine).toBeInstanceOf(StateMachine);
  expect(() => readScenario('nodes: [', 'a.yaml')).toThrow(QuorateError);
  expect(simulate(await loadAlgorithm('bidding-commit-reveal')).verdict).toBe('holds');
  const { verdict } = await check(ricartAgrawala, { nodes: 2, faults: { crash: 1 } });
  expect(verdict).toBe('violated');
  const node = await join({ id: 'a', members: ['a'], transport: memory() });
  expect(await node.locks.request('x', () => 7)).toBe(7);
  await node.leave();
}, 50_000);
`;

let project: Project;
beforeAll(() => {
  const tools = ['typescript', 'jest', 'ts-jest', '@types/node', '@types/jest'];
  project = installedProject({ tools: [...tools, '@nats-io/nats-core', 'vitest@4'] });
}, 600_000);
afterAll(() => project?.remove());

function runIn(name: string, files: Record<string, string | object>, ...args: string[]) {
  const folder = join(project.folder, name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) {
    writeFileSync(
      join(folder, file),
      typeof content === 'string' ? content : JSON.stringify(content),
    );
  }
  return sh(folder, process.execPath, ...args);
}

const JEST = ['../node_modules/jest/bin/jest.js', '--json'];
const passed = (report: string) => JSON.parse(report).numPassedTests;
const tsconfig = (options: object) => ({
  compilerOptions: { strict: true, target: 'es2022', types: ['node', 'jest'], ...options },
});

test.each([{ module: 'commonjs' }, { module: 'nodenext', isolatedModules: true }])(
  "ts-jest's default preset needs no flag and no mapper, with %j",
  (options) => {
    const files = {
      'package.json': { jest: { preset: 'ts-jest' } },
      'tsconfig.json': tsconfig(options),
      'a.test.ts': TEST,
    };
    expect(passed(runIn(`jest-${options.module}`, files, ...JEST))).toBe(1);
  },
);

test('Jest runs it as ES modules', () => {
  const files = {
    'package.json': { type: 'module', jest: { preset: 'ts-jest/presets/default-esm' } },
    'tsconfig.json': tsconfig({ module: 'nodenext', isolatedModules: true }),
    'a.test.ts': TEST,
  };
  expect(passed(runIn('jest-esm', files, '--experimental-vm-modules', ...JEST))).toBe(1);
});

test('Vitest runs it', () => {
  const files = { 'a.test.ts': `import { expect, test } from 'vitest';\n${TEST}` };
  const vitest = ['../node_modules/vitest/vitest.mjs', 'run', '--reporter=json'];
  expect(passed(runIn('vitest', files, ...vitest))).toBe(1);
});

test("Node's require and import give the same copy", () => {
  const script = `import('quorate').then(({ check }) => console.log(check === require('quorate').check));`;
  expect(runIn('node', { 'a.cjs': script }, 'a.cjs')).toBe('true\n');
});

test.each([
  ['module', 'nodenext', ['node']],
  ['commonjs', 'node16', ['node']],
  ['module', 'preserve', []],
])('the types compile at ES2022 without skipLibCheck: %s, %s, %j', (type, module, types) => {
  // The types of the NATS client need those of Node.
  const source = types.length > 0 ? importAll : importAll.replace(/.*(nats|redis|local).*/g, '');
  const files = {
    'package.json': { type },
    'tsconfig.json': tsconfig({ module, types, noEmit: true }),
    'a.ts': source,
  };
  expect(runIn(`types-${module}`, files, '../node_modules/typescript/bin/tsc')).toBe('');
});
