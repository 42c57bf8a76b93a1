/** An application's files load as they do in the application, and do nothing while they load. */
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { folderWith, quorateJsonAll } from './quorate.js';

/** A machine that throws unless `value` is as expected. */
const expecting = (head: string, value: string, expected: unknown) => `
  import { assign, createMachine } from 'xstate';
  ${head}
  export default createMachine({
    context: () => ({ text: JSON.stringify(${value}) }),
    entry: assign(({ context }) => (context.text === ${JSON.stringify(JSON.stringify(expected))} ? {} : null.wrong)),
  });`;

const esm = '{ "type": "module", "exports": "./index.js" }';

let requests = 0;
let folder: string;
let results;

beforeAll(async () => {
  const server = createServer((_, response) => response.end()).on('connection', () => requests++);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as { port: number };
  const effects = (name: string) => `
    import { promisify } from 'node:util';
    import { execFile, execSync } from 'node:child_process';
    import fs, { writeFileSync } from 'node:fs';
    import { get } from 'node:http';
    const out = new URL('${name}.out', import.meta.url).pathname;
    fetch('http://127.0.0.1:${port}').then((response) => response.json());
    get('http://127.0.0.1:${port}');
    writeFileSync(out, '');
    fs.createWriteStream(out).end('text');
    fs.promises.readFile(new URL(import.meta.url)).then(() => fs.promises.mkdir(out));
    execSync('touch ' + out);
    promisify(execFile)('touch', [out]);
    setInterval(() => {}, 1000);
    export const v = 1;`;
  folder = folderWith({
    'tsconfig.json': '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
    'tsconfig.app.json':
      '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, "include": ["src"] }',
    'node_modules/styled/package.json': esm,
    'node_modules/styled/index.js': 'import "./a.css"; export const v = 1;',
    'node_modules/styled/a.css': '',
    'node_modules/awaits/package.json': esm,
    'node_modules/awaits/index.js': 'export const v = await 1;',
    'node_modules/busy/package.json': esm,
    'node_modules/busy/index.js': effects('package'),
    'src/lib/v.ts': 'export const v = 1;',
    'src/lib/q.graphql': '{a}',
    'src/lib/ding.mp3': '',
    'src/lib/busy.ts': effects('own'),
    'src/lib/half.ts': 'export const bad = new IntersectionObserver(); export const v = 1;',
    'src/references.ts': expecting("import { v } from '@/lib/v';", 'v', 1),
    'src/css.ts': expecting("import { v } from 'styled';", 'v', 1),
    'src/await.ts': expecting("import { v } from 'awaits';", 'v', 1),
    'src/raw.ts': expecting("import v from './lib/q.graphql?raw';", 'v', '{a}'),
    'src/asset.ts': expecting("import v from './lib/ding.mp3';", 'v', '/ding.mp3'),
    'src/process.ts': expecting('const process = 1, require = 2;', '[process, require]', [1, 2]),
    'src/storage.ts': expecting('', "[localStorage.getItem('a'), typeof window]", [
      null,
      'undefined',
    ]),
    'src/half.ts': expecting("import { v } from './lib/half';", 'v', 1),
    'src/own-effects.ts': expecting("import { v } from './lib/busy';", 'v', 1),
    'src/package-effects.ts': expecting("import { v } from 'busy';", 'v', 1),
    'src/fetches.ts': expecting('', `typeof fetch('http://127.0.0.1:${port}')`, 'object'),
    'src/missing.ts': expecting(
      "import { Base, t } from 'absent'; class A extends Base {} t(new A());",
      '1',
      1,
    ),
    'src/used.ts': `import { createMachine } from 'xstate'; import { isValid } from 'absent';
      export default createMachine({ initial: 'a', states: { a: { on: { GO: { guard: () => isValid(), target: 'b' } } }, b: { type: 'final' } } });`,
  });
  const [{ machines }] = (await quorateJsonAll([['check', join(folder, 'src')]])) as [{ machines }];
  results = Object.fromEntries(machines.map((each) => [/([\w-]+)\.ts$/.exec(each.file)![1], each]));
  server.close();
}, 55_000);

test.each(['references', 'css', 'await', 'raw', 'asset', 'process', 'storage', 'half', 'fetches'])(
  '%s.ts gets the values that it would in the app',
  (name) => expect(results[name]).toMatchObject({ verdict: 'holds' }),
);

test('neither a file nor a package reaches the network, writes a file or starts a program', () => {
  expect([results['own-effects'].verdict, results['package-effects'].verdict]).toEqual([
    'holds',
    'holds',
  ]);
  expect(requests).toBe(0);
  for (const file of ['src/lib/own.out', 'node_modules/busy/package.out'])
    expect(existsSync(join(folder, file))).toBe(false);
});

test('a module that is missing, and a statement that throws, are listed as left out', () => {
  expect(results.missing).toMatchObject({
    verdict: 'holds',
    leftOut: { modules: [{ name: 'absent', reason: 'not found' }] },
  });
  expect(results.half.leftOut.modules).toMatchObject([
    {
      name: expect.stringMatching(/half\.ts:1$/),
      reason: expect.stringContaining('IntersectionObserver'),
    },
  ]);
});

test('a machine whose guard calls a missing module gets no verdict', () => {
  expect(results.used.verdict).toBe('incomplete');
  expect(results.used.stopped.explanation).toContain('absent');
});
