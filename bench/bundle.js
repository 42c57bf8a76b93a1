/** What an import adds to a minified browser bundle, and what the package takes once installed. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import * as machines from 'quorate/machines';
import { table } from './report.js';

const root = join(import.meta.dirname, '..');
const folder = join(root, 'node_modules/.cache');
mkdirSync(folder, { recursive: true });

async function kilobytes(name, from, external = ['xstate', 'immer']) {
  const input = join(folder, 'bundle-entry.js');
  writeFileSync(input, `import { ${name} } from '${join(root, from)}'; console.log(${name});`);
  const rolldownOptions = { input, external };
  const config = { root, configFile: false, logLevel: 'error' };
  const { output } = await build({ ...config, build: { write: false, rolldownOptions } });
  return gzipSync(output[0].code).length / 1000;
}

const sizes = [];
for (const [name, { machine }] of Object.entries(machines)) {
  if (machine) sizes.push([name, await kilobytes(name, 'dist/machines/index.js')]);
}
sizes.sort(([, a], [, b]) => a - b);
const shown = [sizes[0], sizes.find(([name]) => name === 'ricartAgrawala'), ...sizes.slice(-2)];
table(
  `Of ${sizes.length} machines the smallest, a usual one and the two largest, without xstate and immer`,
  ['import', 'kB gzipped'],
  shown.map(([name, size]) => [`\`${name}\``, size.toFixed(1)]),
);

const tabs = ['join, broadcastChannel', 'dist/packages/cluster/index.js'];
const [alone, whole] = [await kilobytes(...tabs), await kilobytes(...tabs, [])];
table(
  'Locks in a browser',
  ['import', 'kB gzipped', 'with xstate and immer'],
  [[`\`${tabs[0]}\``, alone.toFixed(1), whole.toFixed(1)]],
);

const run = (cwd, command, ...words) =>
  execFileSync(command, words, { cwd, encoding: 'utf8' }).trim();
const scratch = mkdtempSync(join(tmpdir(), 'quorate-size-'));
const packed = run(
  root,
  'npm',
  'pack',
  '--ignore-scripts',
  '--silent',
  '--pack-destination',
  scratch,
);

writeFileSync(join(scratch, 'package.json'), '{}');
run(scratch, 'npm', 'install', '--silent', join(scratch, packed.split('\n').at(-1)));
const megabytes = parseInt(run(scratch, 'du', '-sk', 'node_modules')) / 1024;
table(
  'The packed package in an empty project, with xstate, by `du`',
  ['MB'],
  [[megabytes.toFixed(1)]],
);
rmSync(scratch, { recursive: true });
