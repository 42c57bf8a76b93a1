/** The files that `check` writes: a test of a counterexample, and the samples to edit. */
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { folderWith, quorate, quorateJson } from './quorate.js';

const HEAD = `import { assign, createMachine, fromCallback, fromPromise, sendParent, setup } from 'xstate';
const real = (): never => { throw new Error('A real effect has run.'); };\n`;

const EDITOR = `${HEAD}export const editor = setup({
  types: { events: {} as { type: 'TYPE'; text: string } },
  actors: { save: fromPromise<void, string>(real) },
  actions: { edit: assign({ text: ({ event }) => event.text }), track: () => real() },
}).createMachine({
  context: { text: '' },
  initial: 'clean',
  on: { TYPE: { target: '.dirty', actions: ['edit', 'track'] } },
  states: {
    clean: {},
    dirty: { after: { 500: 'saving' } },
    saving: {
      on: { TYPE: { actions: 'edit' } },
      invoke: { src: 'save', input: ({ context }) => context.text, onDone: 'clean', onError: 'dirty' },
    },
  },
});`;

const RACE = "on: { TYPE: { actions: 'edit' } },";

const chart = (states: string, rest = '') =>
  `${HEAD}export default createMachine({ ${rest} initial: 'a', states: { ${states}, end: { type: 'final' } } });`;

/** Runs the written test on the machine as it is now, and gives the error that fails it. */
function failureOf(cwd: string): string | undefined {
  const { outputFiles } = buildSync({
    entryPoints: [join(cwd, 'tests/bug.test.ts')],
    bundle: true,
    format: 'cjs',
    external: ['xstate'],
    write: false,
  });
  const bodies: (() => void)[] = [];
  new Function('require', 'test', 'expect', outputFiles[0].text)(
    createRequire(import.meta.url),
    (_, body) => bodies.push(body),
    expect,
  );
  expect(bodies).toHaveLength(1);
  try {
    bodies[0]();
    return undefined;
  } catch (error) {
    return String(error);
  }
}

// prettier-ignore
test.each<[string, string, string, [string, string][]]>([
  ['no-stale-input', 'a race', EDITOR, [[RACE, ''], [RACE, 'on: { TYPE: {} },']]],
  ['rejections-handled', 'an inline actor of a child',
    chart("a: { entry: sendParent({ type: 'HI' }), invoke: { src: createMachine({ initial: 'x', states: { x: { invoke: { src: fromPromise(real), onDone: 'y' } }, y: { type: 'final' } } }), onDone: 'end' } }"),
    [["onDone: 'y'", "onDone: 'y', onError: 'y'"]]],
  ['nothing-throws', 'an input and a callback',
    chart("a: { invoke: { src: fromCallback(({ sendBack }) => sendBack({ type: 'GO', ids: new Set<string>(real()) })) }, on: { GO: { target: 'end', actions: assign(({ context, event }) => (context.strict && event.ids.size === 0 ? context.no.field : {})) } } }",
      'types: { input: {} as { strict: boolean } }, context: ({ input }) => ({ ...input, strict: !input.strict }),'),
    [['context.no.field', '{}']]],
  ['nothing-throws', 'a guard that the app provides, and the clock',
    chart("a: { entry: assign({ at: () => Date.now() }), after: { 5000: 'b' } }, b: { on: { GO: { guard: 'mayGo', target: 'end', actions: assign(({ context }) => (Date.now() - context.at > 4000 ? context.no.field : {})) } } }",
      'context: { at: 0 },').replace('default createMachine', "default setup({ guards: { mayGo: () => { throw new Error('Provide it.'); } } }).createMachine"),
    [['context.no.field', '{}']]],
  ['no-dead-end', 'a failure that leads nowhere',
    chart("a: { invoke: { src: fromPromise(real), onDone: 'end', onError: { actions: assign({}) } } }"),
    [['onError: {', "onError: { target: 'end',"], ['a: {', "a: { on: { CANCEL: 'end' },"]]],
])('the test of %s, with %s, fails until the machine is mended', (property, _, source, mends) => {
  const cwd = folderWith({ 'src/machine.ts': source, 'tests/keep': '' });
  expect(quorateJson('check src/machine.ts --test tests/bug.test.ts', { cwd }).violation.property).toBe(property);
  const imports = readFileSync(join(cwd, 'tests/bug.test.ts'), 'utf8').match(/(?<= from ')[^']+/g);
  expect(imports).toEqual(['xstate', '../src/machine']);
  expect(failureOf(cwd)).toMatch(/expect\(/);
  for (const [wrong, right] of mends) {
    writeFileSync(join(cwd, 'src/machine.ts'), source.replace(wrong, right));
    expect(failureOf(cwd)).toBeUndefined();
  }
});

test("the test of one's own property imports the machine, and in a Vitest project its functions", () => {
  const declaring = (
    always: string,
  ) => `import { fromMachine } from 'quorate'; import { editor } from './machine';
    const forbidden = () => 'saving';
    export default fromMachine(editor, { properties: [{ name: 'mine', always: ${always} }] });`;
  const cwd = folderWith({
    'src/machine.ts': EDITOR.replace(RACE, ''),
    'src/closed.ts': declaring("({ processes: [editor] }) => !editor.matches('saving')"),
    'src/open.ts': declaring('({ processes: [editor] }) => editor.state !== forbidden()'),
    'tests/keep': '',
    'app/package.json': '{ "devDependencies": { "vitest": "4" } }',
  });
  quorate('check src/closed.ts --test tests/bug.test.ts', { cwd });
  expect(failureOf(cwd)).toMatch(/expect\(/);
  writeFileSync(join(cwd, 'src/machine.ts'), EDITOR.replace("500: 'saving'", "500: 'clean'"));
  expect(failureOf(cwd)).toBeUndefined();

  writeFileSync(join(cwd, 'src/machine.ts'), EDITOR);
  expect(quorate('check src/open.ts --test b.test.ts', { cwd }).stderr).toContain(
    'uses only its argument',
  );
  quorate('check src/machine.ts --test app/bug.test.js', { cwd });
  expect(readFileSync(join(cwd, 'app/bug.test.js'), 'utf8')).toMatch(
    /^import { expect, test } from 'vitest';/,
  );
});

test('the file that --samples prints is checked as the machine is', () => {
  const source = EDITOR.replace(RACE, '')
    .replace(
      'text: string }',
      "text: string; at: Date; tags: Map<string, 'it\\'s'> }, input: {} as { on: boolean }",
    )
    .replace("context: { text: '' }", "context: ({ input }) => ({ text: input.on ? 'a' : '' })");
  const cwd = folderWith({ 'machine.ts': source });
  writeFileSync(join(cwd, 'edited.ts'), quorate('check machine.ts --samples', { cwd }).stdout);
  const [bare, edited] = ['machine.ts', 'edited.ts'].map((file) =>
    quorateJson(`check ${file}`, { cwd }),
  );
  expect(bare.sampled).toContain('TYPE');
  expect(edited).toMatchObject({
    verdict: 'holds',
    states: bare.states,
    transitions: bare.transitions,
    sampled: [],
  });
});

test('run and sweep use the same samples', () => {
  const cwd = folderWith({ 'machine.ts': EDITOR });
  expect(quorate('run machine.ts', { cwd }).stdout).toContain('TYPE(text a)');
  expect(quorateJson('sweep machine.ts --runs 200', { cwd }).violation.property).toBe(
    'no-stale-input',
  );
});
