/** The agreement tests on both ends of the peer range, and what XState 6 is told. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import config from '../../jest.config.js';
import { installedProject, root, sh } from './project.js';

const range = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).peerDependencies.xstate;
const SIX = 'xstate@6.0.0-alpha.52';
const SENTENCE = 'Quorate works with XState 5, and not yet with XState 6.';

test.each([range.replace('^', ''), range])(
  'the agreement tests pass on xstate@%s',
  (version) => {
    const folder = mkdtempSync(join(tmpdir(), 'quorate-xstate-'));
    try {
      writeFileSync(join(folder, 'package.json'), '{}');
      sh(folder, 'npm', 'install', '--no-audit', '--no-fund', `xstate@${version}`);
      const [unit] = config.projects;
      const xstate = join(folder, 'node_modules/xstate/dist/xstate.cjs.mjs');
      const settings = {
        ...unit,
        rootDir: root,
        testTimeout: 300_000,
        testRegex: '/tests/(semantics|xstate)/.*agreement.*\\.test\\.ts$',
        testPathIgnorePatterns: [],
        moduleNameMapper: { '^xstate$': xstate, ...unit.moduleNameMapper },
      };
      const jest = ['--experimental-vm-modules', 'node_modules/jest/bin/jest.js'];
      const output = sh(root, 'node', ...jest, '--json', '--config', JSON.stringify(settings));
      expect(JSON.parse(output)).toMatchObject({ success: true, numFailedTests: 0 });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
  600_000,
);

test('XState 6 gets one sentence, whether it is the only copy or another one', () => {
  const { folder, command, remove } = installedProject({
    tools: [SIX],
    flags: ['--legacy-peer-deps'],
  });
  const run = (code: string): string => sh(folder, 'node', '--input-type=module', '-e', code);
  try {
    expect(run("import('quorate').catch(({ message }) => console.log(message))")).toBe(
      `${SENTENCE}\n`,
    );
    expect(() => sh(folder, command, 'check', 'bully')).toThrow(SENTENCE);
    sh(folder, 'npm', 'install', '--no-audit', '--no-fund', `xstate@${range}`, `six@npm:${SIX}`);
    const code = `import { createMachine } from 'six'; import { check } from 'quorate';
      try { await check(createMachine({})); } catch ({ message }) { console.log(message); }`;
    expect(run(code)).toBe(`${SENTENCE}\n`);
  } finally {
    remove();
  }
}, 600_000);
