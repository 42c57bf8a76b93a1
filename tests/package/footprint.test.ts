/** What an app that only wants locks must load and bundle, and what the bundles contain. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { installedProject, sh, type Project } from './project.js';

let project: Project;
beforeAll(() => {
  project = installedProject();
}, 600_000);
afterAll(() => project?.remove());

const shipped = (file: string) =>
  readFileSync(join(project.folder, 'node_modules/quorate', file), 'utf8');

const run = (file: string, code: string) => {
  writeFileSync(join(project.folder, file), code);
  return sh(project.folder, process.execPath, file);
};

test('a script that takes a lock loads no package but xstate and immer', () => {
  const hooks = `export function resolve(name, context, next) {
    if (/^[@\\w]/.test(name) && !/^(node:|file:|quorate|xstate$|immer$)/.test(name))
      throw new Error('It loads ' + name);
    return next(name, context);
  }`;
  writeFileSync(join(project.folder, 'hooks.js'), hooks);
  const script = `
    import { register } from 'node:module';
    register('./hooks.js', import.meta.url);
    const { join } = await import('quorate/cluster');
    const { local } = await import('quorate/local');
    const node = await join({ transport: local('jobs', { directory: 'sockets' }) });
    await node.locks.request('report', ({ name }) => console.log(name));
    await node.leave();`;
  expect(run('lock.js', script)).toBe('report\n');
});

test('npm audit sees every package that the command contains', () => {
  const { dependencies } = JSON.parse(shipped('package.json'));
  const contained = shipped('dist/packages/cli/LICENSES.md').match(/(?<=^## )\S+(?= - )/gm)!;
  expect(Object.keys(dependencies)).toEqual(expect.arrayContaining(contained));
});

test('the lab has the licences of its scripts and its font, and names the source of elkjs', () => {
  const licenses = shipped('dist/lab/licenses.txt');
  for (const text of ['## react - ', '## elkjs - ', 'SIL OPEN FONT LICENSE', 'kieler/elkjs'])
    expect(licenses).toContain(text);
});

test('the command and both builds of the library find the layout engine', () => {
  const script = `
    const { bully } = await import('quorate/machines');
    const { createRequire } = await import('node:module');
    const commonJs = createRequire(import.meta.url)('./node_modules/quorate/dist/cjs/packages/render');
    for (const { layoutChart, chartSvg } of [await import('quorate/render'), commonJs])
      console.log(chartSvg(await layoutChart(bully.machine)).slice(0, 4));`;
  expect(run('chart.js', script)).toBe('<svg\n<svg\n');
  expect(sh(project.folder, project.command, 'chart', 'bully', '--format', 'svg')).toMatch(/^<svg/);
});

test("a browser's bundle has no transport but its own and the default, and no other algorithm", async () => {
  const contents = `
    import { broadcastChannel, join } from 'quorate/cluster';
    join({ transport: broadcastChannel('jobs') });`;
  const stdin = { contents, resolveDir: project.folder };
  const { metafile } = await build({ stdin, bundle: true, write: false, metafile: true });
  const files = Object.entries(Object.values(metafile.outputs)[0].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .map(([file]) => file);
  const under = (folder: RegExp) =>
    [...new Set(files.flatMap((file) => folder.exec(file)?.[1] ?? []))].sort();
  expect(under(/transports\/(.*)\.js/)).toEqual([
    'broadcast-channel',
    'memory',
    'registers/indexed-db',
    'roll-call',
    'transport',
  ]);
  expect(under(/machines\/\w+\/([\w-]+)/)).toEqual([
    'elected-lock',
    'leases',
    'majority',
    'register',
  ]);
  expect(under(/node_modules\/([^/]+)/)).toEqual(['immer', 'quorate', 'xstate']);
});
