/**
 * Runs the benchmarks one after another, each in its own process.
 *
 *     npm run bench -- [--quick] [simulate] [check] ...
 */
import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const NAMES = [
  'simulate',
  'check',
  'hunt',
  'mutants',
  'catalogue',
  'roles',
  'xstate',
  'commands',
  'figures',
  'bundle',
  'lab',
  'cluster',
  'tabs',
  'record',
];

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !NAMES.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${NAMES.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node} on ${cpus().length} ${process.arch} cores`);
for (const name of positionals.length > 0 ? positionals : NAMES) {
  console.log(`\n## ${name}\n`);
  const words = [join(import.meta.dirname, `${name}.js`), ...(values.quick ? ['--quick'] : [])];
  const { status } = spawnSync(process.execPath, words, { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
