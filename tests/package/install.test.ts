import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installedProject, root, sh, type Project } from './project.js';

const PROGRAM = `
import { check, simulate } from 'quorate';
import { join, memory } from 'quorate/cluster';
import { readScenario } from 'quorate/formats';
import { inspectorObserver } from 'quorate/inspect';
import { ricartAgrawala } from 'quorate/machines';
import { StateMachine } from 'xstate';

const total: number = simulate(ricartAgrawala, { nodes: 5, delay: 1 }).messages.total;
const { verdict } = await check(ricartAgrawala, { nodes: 2 });
const entries = [join, memory, readScenario, inspectorObserver].map((entry) => typeof entry);
console.log(total, verdict, ricartAgrawala.machine instanceof StateMachine, ...entries);

export function wrong() {
  // @ts-expect-error The library is typed, so this must not compile.
  simulate(ricartAgrawala, { nodes: 'five' });
}
`;

describe.each([
  ['npm pack', ''],
  ['a git URL', `git+${pathToFileURL(root)}`],
])('installed from %s', (_, from) => {
  let project: Project;
  beforeAll(() => {
    project = installedProject({ from, tools: ['typescript', '@types/node'] });
  }, 600_000);
  afterAll(() => project?.remove());

  test('the command runs an algorithm and a shipped scenario, and has the lab', () => {
    const run = (...args: string[]) => JSON.parse(sh(project.folder, project.command, ...args));
    const ra = run('run', 'ricart-agrawala', '--nodes', '5', '--delay', '1', '--json');
    expect(ra.messages.total).toBe(40);
    expect(run('run', 'bully-worst-case', '--json').verdict).toBe('holds');
    expect(existsSync(join(project.folder, 'node_modules/quorate/dist/lab/index.html'))).toBe(true);
  });

  test('the library compiles under strict TypeScript and runs', () => {
    writeFileSync(join(project.folder, 'main.ts'), PROGRAM);
    const flags = '--strict --module nodenext --target es2023 --skipLibCheck --types node';
    sh(project.folder, 'npx', 'tsc', ...flags.split(' '), 'main.ts');
    expect(sh(project.folder, 'node', 'main.js')).toBe(
      '40 holds true function function function function\n',
    );
  });

  test('there is one copy of xstate', () => {
    const copies = sh(project.folder, 'npm', 'ls', 'xstate', '--all', '--parseable');
    expect(new Set(copies.trim().split('\n')).size).toBe(1);
  });
});
