/** What one machine adds to a minified browser bundle, beside xstate and immer. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import * as machines from 'quorate/machines';
import { table } from './report.js';

const root = join(import.meta.dirname, '..');
const folder = join(root, 'node_modules/.cache');
mkdirSync(folder, { recursive: true });

async function kilobytes(name, from) {
  const input = join(folder, 'bundle-entry.js');
  writeFileSync(input, `import { ${name} } from '${join(root, from)}'; console.log(${name});`);
  const rolldownOptions = { input, external: ['xstate', 'immer'] };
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
shown.push(['join', await kilobytes('join', 'dist/packages/cluster/index.js')]);
table(
  `Of ${sizes.length} machines the smallest, a usual one and the two largest; and the cluster`,
  ['import', 'kB gzipped'],
  shown.map(([name, size]) => [`\`${name}\``, size.toFixed(1)]),
);
