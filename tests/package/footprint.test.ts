/** What an app that only wants locks must install and bundle. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { installedProject, sh, type Project } from './project.js';

let project: Project;
beforeAll(() => {
  project = installedProject({ flags: ['--omit=optional'] });
}, 600_000);
afterAll(() => project?.remove());

const run = (file: string, code: string) => {
  writeFileSync(join(project.folder, file), code);
  return sh(project.folder, process.execPath, file);
};

test('without its optional compiler, the package needs only xstate and immer', () => {
  const paths = sh(project.folder, 'npm', 'ls', '--all', '--omit=optional', '--parseable');
  const names = [...paths.matchAll(/node_modules.(.*)/g)].map(([, name]) => name);
  expect(names.sort()).toEqual(['immer', 'quorate', 'xstate']);
  const script = `
    import { join } from 'quorate/cluster';
    import { local } from 'quorate/local';
    const node = await join({ transport: local('jobs', { directory: 'sockets' }) });
    await node.locks.request('report', ({ name }) => console.log(name));
    await node.leave();`;
  expect(run('lock.js', script)).toBe('report\n');
});

test("the command then says what a user's file needs", () => {
  writeFileSync(join(project.folder, 'mine.ts'), '');
  expect(() => sh(project.folder, project.command, 'run', 'mine.ts')).toThrow('--omit=optional');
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
    'transport',
  ]);
  expect(under(/machines\/\w+\/([\w-]+)/)).toEqual([
    'elected-lock',
    'leases',
    'majority',
    'register',
  ]);
  expect(under(/vendor\/(.*)/)).toEqual([]);
});
