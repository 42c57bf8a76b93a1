/** A user's own algorithm, in a folder with no project and no node_modules. */
import { folderWith, quorate, quorateJson } from './quorate.js';

const GREETER = `import { produce } from 'immer';
import { assign, emit, setup } from 'xstate';

const machine = setup({
  actions: {
    greet: emit(({ context }) => ({ type: 'send', to: context.next, message: { type: 'HELLO' } })),
    count: assign(({ context }) => produce(context, (draft) => void draft.heard++)),
  },
}).createMachine({
  id: 'greeter',
  context: ({ input }) => ({ heard: 0, next: (input.id % input.members.length) + 1 }),
  on: { go: { actions: 'greet' }, HELLO: { actions: 'count' } },
});

export default { name: 'greeter', family: { name: 'greetings', request: 'go' }, machine };
`;

const run = (files, words = Object.keys(files)[0]) =>
  quorate(`run ${words}`, { cwd: folderWith(files) });

test.each([
  ['a.js', GREETER],
  [
    'a.mts',
    `\uFEFF${GREETER.replaceAll('\n', '\r\n')}\nenum Kind { One }\nconst n: number = Kind.One satisfies Kind;`,
  ],
  ['named.ts', GREETER.replace('export default', 'export const greeter =')],
  [
    'awaits.ts',
    `${GREETER}await import('node:os'); new URL(import.meta.url); // require('nothing')`,
  ],
  ['meta.ts', `${GREETER}if ('import.meta'.length !== 11) throw new Error('changed');`],
  [
    'namespace.ts',
    `${GREETER}namespace Limits { export const most = 3; }\nif (Limits.most !== 3) throw new Error('lost');`,
  ],
  [
    'lazy.ts',
    `${GREETER}import { join } from 'quorate/cluster';\nif (!join) await import('not-installed');`,
  ],
  ['string.ts', `${GREETER}if ("import.meta.url".length !== 15) throw new Error('changed');`],
  [
    'require.ts',
    `#!/usr/bin/env node\n${GREETER}import { createRequire } from 'node:module';
    const require = createRequire(import.meta.url);
    require('node:fs').statSync(import.meta.dirname + '/require.ts');`,
  ],
  ['view.tsx', `${GREETER}export const View = (): unknown => <p>{import.meta.env.MODE}</p>;`],
  [
    'a.cjs',
    GREETER.replace(/import (.*) from (.*);/g, 'const $1 = require($2);').replace(
      'export default',
      'module.exports =',
    ),
  ],
])('%s runs', (file, text) => {
  const { stdout, stderr } = run({ [file]: text }, `${file} --nodes 4 --json`);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'holds',
    messages: { byType: { HELLO: 4 } },
  });
});

test("it gets the command's own xstate, quorate and catalogue, and can import its neighbours", () => {
  const files = {
    'src/mine.ts': `import { defineAlgorithm, type Id } from 'quorate';
      import { ricartAgrawala } from 'quorate/machines';
      import { StateMachine } from 'xstate';
      import { name } from '../lib/näme.js';
      if (!(ricartAgrawala.machine instanceof StateMachine)) throw new Error('two copies');
      export default defineAlgorithm({ ...ricartAgrawala, name });`,
    'lib/näme.ts': `export const name: string = 'mine';`,
    'node_modules/xstate/index.js': `throw new Error('the wrong copy');`,
  };
  const result = quorateJson('run src/mine.ts', { cwd: folderWith(files) });
  expect(result).toMatchObject({ algorithm: 'mine', messages: { total: 12 } });
});

test("tsconfig paths, a folder's index, JSON and styles are imported, each file with its own meta", () => {
  const files = {
    'tsconfig.json': '{ /* A comment. */ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    'src/a.ts': `import { folder } from '@/folder'; import { greeter } from '.'; import './a.css';
      import data from './data.json';
      export default { ...greeter, name: data.prefix + folder };`,
    'src/index.ts': GREETER.replace('export default', 'export const greeter ='),
    'src/a.css': 'p { color: red }',
    'src/data.json': '{ "prefix": "in-" }',
    'lib/folder.ts': `export const folder = import.meta.dirname.split('/').at(-1);`,
  };
  expect(quorateJson('run src/a.ts', { cwd: folderWith(files) }).algorithm).toBe('in-lib');
});

test('installed packages are imported, whether they are CommonJS or ES modules', () => {
  const files = {
    'a.mjs': `import old, { b } from 'old'; import modern, { d } from 'modern';
      ${GREETER.replace("name: 'greeter'", 'name: old() + b + modern + d')}`,
    'node_modules/old/index.js': `module.exports = Object.assign(() => 'a', { b: 'b' });`,
    'node_modules/modern/package.json': '{ "type": "module", "exports": { "import": "./m.js" } }',
    'node_modules/modern/m.js': `export default 'c'; export const d = 'd';`,
  };
  expect(quorateJson('run a.mjs', { cwd: folderWith(files) }).algorithm).toBe('abcd');
});

test('--export chooses among several', () => {
  const two = `${GREETER.replace('export default', 'export const one =')}
    export const two = { ...one, name: 'second' };`;
  const cwd = folderWith({ 'a.ts': two });
  expect(quorate('run a.ts', { cwd }).stderr).toContain('with --export: one, two.');
  expect(quorate('run a.ts --export too', { cwd }).stderr).toContain('Did you mean "two"?');
  expect(quorateJson('sweep a.ts --export two --runs 9', { cwd }).algorithm).toBe('second');
  expect(quorate('run bully --export two').stderr).toContain('--export: It is for a file');
});

test.each(['run', 'check', 'sweep'])(
  '%s names the file and line of a guard that throws',
  (name) => {
    const files = {
      'a.ts': `import { isSure } from './my guards';
      ${GREETER.replace("{ actions: 'count' }", "{ guard: isSure, actions: 'count' }")}`,
      'my guards.ts': `type Unused = 1;\n\nexport const isSure = ({ context }) => context.no.field;`,
    };
    const { stderr } = quorate(`${name} a.ts`, { cwd: folderWith(files) });
    expect(stderr).toMatch(/^error: my guards\.ts:3: .*Cannot read properties of undefined/s);
  },
);

test('its trace replays once the file is given too', () => {
  const cwd = folderWith({ 'a.ts': GREETER });
  const { stdout } = quorate('run a.ts --trace t.json', { cwd });
  expect(stdout).toContain('P1 is told to go: it sends HELLO to P2.');
  expect(quorate('run t.json', { cwd }).stderr).toContain('add --algorithm FILE');
  expect(quorate('run t.json --algorithm a.ts', { cwd }).stdout).toBe(stdout);
});

// prettier-ignore
test.each([
  ['a syntax error', GREETER.replace("id: 'greeter',", "id: 'greeter'"), /^error: a\.ts:11: Expected .*\n +context: .*\n +\^\n$/],
  ['a name declared twice', `${GREETER}const machine = 1;`, /^error: a\.ts:16: .*already been declared/],
  ['a throw', `\n\nnull.x;\n${GREETER}`, /^error: a\.ts:3: Cannot read properties of null/],
  ['a missing export', `import { setupp } from 'xstate';\nsetupp();`, /^error: a\.ts:1: No matching export in "xstate" for import "setupp"\. Did you mean .*"setup"/],
  ['a misspelt package', GREETER.replace("'xstate'", "'xstat'"), /^error: a\.ts:2: .*Did you mean "xstate"\?/],
  ['a missing neighbour', `\nimport './b.js';`, /^error: a\.ts: The import "\.\/b\.js" cannot be found/],
  ['no export', 'const one = 1;', /^error: a\.ts: .*export default/],
  ['an export that is neither', GREETER.replace(/export default.*/, 'export default { machine };'), /^error: a\.ts: An algorithm is an object/],
  ['an empty file', '', /^error: a\.ts: It exports no XState machine and no algorithm/],
  ['an action that throws', GREETER.replace('draft.heard++', 'draft.no.field'), /^error: a\.ts:7: P\d of "greeter" failed/],
  ['a property that throws', GREETER.replace('machine };', `machine,\n properties: [{ name: 'p', always: (world) => world.no.field }] };`), /^error: a\.ts:16: .*Cannot read properties of undefined.*\n$/],
  ['a promise that fails', `${GREETER}Promise.resolve().then(() => null.x);`, /^error: a\.ts:16: Cannot read properties of null/],
  ['a send to nobody', GREETER.replace('context.next', '9'), /^error: P1 of "greeter" failed in state .* on go: it sent HELLO to 9/],
])('%s is named, without a stack', (_, text, message) => {
  const { status, stderr } = run({ 'a.ts': text });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('when an action throws, the story up to it is still told', () => {
  const { stdout, stderr } = run({ 'a.ts': GREETER.replace('draft.heard++', 'draft.no.field') });
  expect(stdout).toContain('P3 is told to go');
  expect(stderr).toMatch(/P\d of "greeter" failed in state "running" on HELLO from P\d/);
});

test('what it logs goes to stderr, so the JSON stays whole', () => {
  const { stdout, stderr } = run({ 'a.ts': `${GREETER}console.log('loaded');` }, 'a.ts --json');
  expect([JSON.parse(stdout).verdict, stderr]).toEqual(['holds', 'loaded\n']);
});

test('a message that no state reads is pointed out', () => {
  const { stdout } = run({ 'a.ts': GREETER.replace("type: 'HELLO'", "type: 'HELO'") });
  expect(stdout).toContain('No state has a transition for HELO. Did you mean "HELLO"?');
});
