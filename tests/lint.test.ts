import { ESLint } from 'eslint';

const eslint = new ESLint();
const broken = async (filePath: string, code: string) =>
  (await eslint.lintText(code, { filePath }))[0].messages.map(({ ruleId }) => ruleId);

test.each([
  ['packages/core/x.ts', "export * from '../sim/index.js';", 'no-restricted-imports'],
  ['packages/sim/x.ts', "export * from '../../machines/index.js';", 'no-restricted-imports'],
  ['machines/mutex/x.ts', "export * from '../../packages/sim/index.js';", 'no-restricted-imports'],
  ['packages/check/x.ts', "export * from 'node:fs';", 'no-restricted-imports'],
  [
    'packages/core/errors.ts',
    "export type { Setup } from './index.js';",
    'quorate/no-import-cycle',
  ],
  ['machines/mutex/x.ts', 'export const now = Date.now();', 'no-restricted-globals'],
  ['machines/mutex/x.ts', 'export const coin = Math.random();', 'no-restricted-properties'],
  [
    'packages/sim/x.ts',
    "import { raise } from 'xstate';\nraise({ type: 'A' });",
    'no-restricted-syntax',
  ],
  ['packages/sim/x.ts', 'export const nodes = Object(1)._nodes;', 'no-restricted-syntax'],
  ['packages/sim/x.ts', "export const type = 'xstate.after.';", 'no-restricted-syntax'],
])('the linter refuses in %s: %s', async (file, code, rule) => {
  expect(await broken(file, code)).toEqual([rule]);
});

test('the linter lets imports point down', async () => {
  expect(await broken('packages/check/x.ts', "export * from '../sim/index.js';")).toEqual([]);
});
