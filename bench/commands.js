// Every command as a whole process, on a small and a large input, beside the time that Node takes
// to import xstate. `list` and a small `run` are to stay within twice that.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median, quick, table, times, whole } from './report.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const main = join(root, 'dist/packages/cli/main.js');
const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'));
const BASELINE = ['--input-type=module', '-e', "import 'xstate'"];
const SMALL_RUNS = quick ? 1 : 9;
const scale = (large) => (quick ? Math.ceil(large / 20) : large);

function timed(words, cwd, status = 0) {
  const start = performance.now();
  const result = spawnSync(process.execPath, words, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  if (result.status !== status) throw new Error(`${words.join(' ')}: ${result.stderr}`);
  return performance.now() - start;
}

/** A server is timed until it prints its address. */
async function timedUntilServing(words) {
  const start = performance.now();
  const child = spawn(process.execPath, words, { cwd: folder });
  const closed = once(child, 'close');
  const elapsed = await new Promise((resolve, reject) => {
    const watch = (text) => String(text).includes('http://') && resolve(performance.now() - start);
    for (const stream of [child.stdout, child.stderr]) stream.on('data', watch);
    closed.then(() => reject(new Error(`${words.join(' ')} did not serve.`)));
  });
  child.kill();
  await closed;
  return elapsed;
}

/** The baseline is timed in turn with the command, so that both meet the same machine. */
async function row(command, runs, status) {
  const words = [main, ...command.split(' ')];
  const [durations, baselines] = [[], []];
  for (let run = 0; run < runs; run++) {
    baselines.push(timed(BASELINE, root));
    const serves = command.endsWith('--no-open');
    durations.push(serves ? await timedUntilServing(words) : timed(words, folder, status));
  }
  const ms = median(durations);
  return [`\`${command}\``, whole(ms), times(ms / median(baselines))];
}

const tasks = Array.from(
  { length: scale(10_000) },
  (_, n) => `  - P${(n % 3) + 1} acquire at ${30 * n}`,
);
const files = {
  'own.ts': `import { defineAlgorithm, protocol } from 'quorate';
    const machine = protocol<{ messages: { type: 'HELLO' }; context: { heard: number } }>()
      .define({ actions: {
        greet: ({ broadcast }) => broadcast({ type: 'HELLO' }),
        count: ({ context }) => void context.heard++,
      } })
      .createMachine({
        id: 'greeter',
        context: () => ({ heard: 0 }),
        on: { ready: { actions: 'greet' }, HELLO: { actions: 'count' } },
      });
    export default defineAlgorithm({ name: 'greeter', family: { name: 'greetings' }, machine });`,
  'long.yaml': `algorithm: ricart-agrawala\nscript:\n${tasks.join('\n')}\n`,
  'figure.yaml': 'processes: { P1: [a, b, c], P2: [d, e] }\nmessages: [b -> e, d -> c]\n',
  'too-long.yaml': '#'.repeat(scale(100_000_000)),
  'too-deep.yaml': `options: ${'['.repeat(1_000_000)}`,
};

const small = [
  'list',
  'run ricart-agrawala',
  'run bully --nodes 8 --down 8 --start 1',
  'run own.ts',
  'run chang-roberts-38',
  'run ricart-agrawala --trace short.json',
  'run short.json',
  'check ricart-agrawala --nodes 2',
  'sweep ricart-agrawala --runs 10',
  'compare centralized ricart-agrawala --nodes 3',
  'chart bully',
  'diagram figure.yaml',
  'quorums 13',
  'lab --no-open',
];

const large = [
  `run ricart-agrawala --nodes ${scale(200)}`,
  `run chang-roberts --nodes ${scale(1_000)}`,
  `run ricart-agrawala --nodes 5 --requests ${scale(2_000)} --story all`,
  `run ricart-agrawala --nodes 5 --requests ${scale(2_000)} --trace long.json`,
  'run long.json',
  'run long.yaml',
  `check ricart-agrawala --nodes 3 --requests ${scale(6)}`,
  `sweep maekawa --nodes 13 --runs ${scale(500)}`,
  quick ? 'compare --nodes 3' : 'compare',
  'chart maekawa --format svg',
  'diagram long.json --format shiviz -o long.log',
  'diagram long.log',
  `quorums ${scale(2_000)}`,
];

try {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const rows = [];
  for (const command of small) rows.push(await row(command, SMALL_RUNS));
  for (const command of large) rows.push(await row(command, 1));
  for (const file of ['too-long.yaml', 'too-deep.yaml']) rows.push(await row(`run ${file}`, 1, 2));
  table('Commands, as whole processes', ['`quorate …`', 'ms', 'against importing xstate'], rows);
} finally {
  rmSync(folder, { recursive: true });
}
