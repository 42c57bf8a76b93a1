/**
 * This build beside another one, to find what a change has made slower.
 *
 *     node bench/against.js FOLDER [--quick] [--cpu] [part of a title] ...
 *
 * FOLDER is a checkout that has been installed and built. Every measurement has a process of its
 * own, and the two builds take turns. `--cpu` compares CPU time, which suits a busy machine.
 */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { measured } from './measured.js';
import { median, quick, table, times, whole } from './report.js';

const MAIN = 'dist/packages/cli/main.js';
const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, cpu: { type: 'boolean' } },
  allowPositionals: true,
});
const [other = '', ...wanted] = positionals;
if (other === '' || !existsSync(join(other, MAIN))) {
  console.error(`Give the folder of another build, which has ${MAIN}.`);
  process.exit(2);
}
const builds = [resolve(other), join(import.meta.dirname, '..')];

const command = (words, rounds) => ({
  title: `quorate ${words}`,
  rounds,
  run: (build) => measured([process.execPath, MAIN, ...words.split(' ')], build),
});

/** Inside a build's folder, `quorate` names that build. What precedes `restart()` is not timed. */
const library = (title, code, rounds) => ({
  title,
  rounds,
  run(build) {
    const script = `
      import { check, simulate, sweep } from 'quorate';
      import { join, memory } from 'quorate/cluster';
      import { lamport, maekawa, ricartAgrawala, tokenRing } from 'quorate/machines';
      let start, usage;
      const restart = () => ([start, usage] = [performance.now(), process.cpuUsage()]);
      restart();
      ${code};
      const { user, system } = process.cpuUsage(usage);
      const seconds = (performance.now() - start) / 1e3;
      console.log(JSON.stringify({ seconds, cpuSeconds: (user + system) / 1e6 }));
      process.exit();`;
    const words = [process.execPath, '--input-type=module', '-e', script];
    return JSON.parse(measured(words, build).stdout);
  },
});

const call = (code, rounds) => library(code, `await ${code}`, rounds);

const CONTENDED_LOCK = `
  const [members, transport] = [['a', 'b', 'c', 'd'], memory()];
  const nodes = await Promise.all(members.map((id) => join({ id, members, transport })));
  await Promise.all(nodes.map((node) => node.locks.request('bench', () => {})));
  restart();
  await Promise.all(nodes.map(async (node) => {
    for (let n = 0; n < 2000; n++) await node.locks.request('bench', () => {});
  }))`;

const CASES = [
  command('run ricart-agrawala', 9),
  command('check ricart-agrawala --nodes 2', 9),
  command('sweep ricart-agrawala --runs 10', 9),
  command('run ricart-agrawala --nodes 200', 3),
  command('run chang-roberts --nodes 1000', 1),
  command('compare', 1),
  command('check ricart-agrawala --nodes 3 --requests 6', 3),
  command('check maekawa --requests 2,2,1,1 --quorums grid', 3),
  command('check chang-roberts --nodes 8', 3),
  command('sweep maekawa --nodes 13 --runs 200 --threads 1', 3),
  call('simulate(ricartAgrawala, { nodes: 3 })', 9),
  call('simulate(maekawa, { nodes: 7, requests: 400 })', 3),
  call('simulate(tokenRing, { nodes: 5, until: { steps: 150_000 }, trace: false })', 3),
  // A copy of an algorithm is swept on one thread, in a build with or without the option.
  call('sweep({ ...ricartAgrawala }, { nodes: 5, runs: 20_000 })', 3),
  call('sweep({ ...ricartAgrawala }, { nodes: 50, runs: 20 })', 3),
  call('check(ricartAgrawala, { nodes: 2 })', 9),
  call('check(lamport, { nodes: 3 })', 3),
  call('check(ricartAgrawala, { nodes: 3, requests: 4, reduction: false })', 3),
  library('8,000 grants of one lock to four nodes in memory', CONTENDED_LOCK, 3),
];

const chosen = CASES.filter(
  ({ title }) => wanted.length === 0 || wanted.some((part) => title.includes(part)),
);
const rows = chosen.map(({ title, rounds, run }) => {
  const pairs = Array.from({ length: quick ? 1 : rounds }, () => builds.map(run));
  const [theirs, ours] = [0, 1].map((side) =>
    median(pairs.map((pair) => 1000 * pair[side][values.cpu ? 'cpuSeconds' : 'seconds'])),
  );
  return [title, whole(theirs), whole(ours), times(ours / theirs)];
});
const header = ['task', 'the other build', 'this build', 'time against the other'];
table(values.cpu ? 'CPU time in ms' : 'Time in ms', header, rows);
