/**
 * `quorate check` beside Spin, on twin models with equal state counts, both as whole processes.
 * Spin gets its best table size, and its compile time is left out. Needs spin, gcc and GNU time.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measured } from './measured.js';
import { median, quick, table, times, whole } from './report.js';

const models = join(import.meta.dirname, 'models');
const main = join(import.meta.dirname, '../dist/packages/cli/main.js');
const folder = mkdtempSync(join(tmpdir(), 'quorate-spin-'));
const RUNS = quick ? 1 : 3;

const ricartAgrawala = (nodes, requests) => ({
  title: `Ricart-Agrawala ${nodes} × ${requests}`,
  target: `ricart-agrawala.ts --nodes ${nodes} --requests ${requests}`,
  twin: `-DN=${nodes} -DK=${requests} ricart-agrawala.pml`,
});

/** The twins take each process's requests as one hexadecimal digit. */
const uneven = (title, name, requests, more = '') => ({
  title: `${title} ${requests}`,
  target: `${name} --requests ${requests}${more}`,
  twin: `-DREQUESTS=${parseInt(requests.toReversed().join(''), 16)} -DCAPACITY=5 ${name}.pml`,
});
const lamport = (...requests) => uneven('Lamport', 'lamport', requests);
const maekawa = (...requests) => uneven('Maekawa', 'maekawa', requests, ' --quorums grid');

const changRoberts = (nodes, capacity) => ({
  title: `Chang-Roberts ${nodes}`,
  target: `chang-roberts --nodes ${nodes}`,
  twin: `-DN=${nodes} -DCAPACITY=${capacity} chang-roberts.pml`,
});

const SAFETY = quick
  ? [ricartAgrawala(3, 3), lamport(1, 1, 1), maekawa(1, 1, 1, 1), changRoberts(7, 14)]
  : [
      ricartAgrawala(4, 1),
      ricartAgrawala(3, 6),
      ricartAgrawala(3, 10),
      lamport(2, 1, 1),
      maekawa(2, 2, 1, 1),
      changRoberts(8, 14),
      changRoberts(9, 16),
    ];
const LIVENESS = quick ? [ricartAgrawala(3, 2)] : [ricartAgrawala(4, 1), ricartAgrawala(3, 6)];
const LARGE = ricartAgrawala(3, quick ? 4 : 14);

function quorate({ target }, flags) {
  const words = `check ${target} ${flags} --json`.split(/ +/);
  const run = measured([process.execPath, main, ...words], models);
  const { verdict, states } = JSON.parse(run.stdout);
  if (verdict !== 'holds') throw new Error(`${target} is ${verdict}.`);
  return { ...run, states };
}

function compileVerifier({ twin }, spinFlags, gccFlags) {
  const words = twin.split(' ');
  measured(['spin', '-a', ...spinFlags, ...words.with(-1, join(models, words.at(-1)))], folder);
  measured(['gcc', '-O3', '-DNOBOUNDCHECK', ...gccFlags, '-o', 'pan', 'pan.c'], folder);
}

function verify(flags) {
  const run = measured(['./pan', ...flags], folder);
  if (!/errors: 0\b/.test(run.stdout) || /Search not completed|depth too small/.test(run.stdout)) {
    throw new Error(`Spin did not finish cleanly:\n${run.stdout}`);
  }
  return { ...run, states: Number(/(\S+) states, stored/.exec(run.stdout)[1]) };
}

/** Finds Spin's best table size, and then times the two in turn. */
function race(model, states, panFlags, flags) {
  const bits = Math.ceil(Math.log2(states));
  const trials = (quick ? [0] : [-1, 0, 1, 2]).map((more) => {
    const words = [...panFlags, `-w${bits + more}`];
    return { words, seconds: verify(words).seconds };
  });
  const [{ words }] = trials.sort((a, b) => a.seconds - b.seconds);
  const runs = Array.from({ length: RUNS }, () => [verify(words), quorate(model, flags)]);
  const [spin, ours] = [0, 1].map((side) => ({
    states: runs[0][side].states,
    seconds: median(runs.map((pair) => pair[side].seconds)),
    megabytes: median(runs.map((pair) => pair[side].megabytes)),
  }));
  return { spin, ours, ratio: spin.seconds / ours.seconds };
}

const cost = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${whole(megabytes)} MB`;
const COLUMNS = ['Spin', 'Quorate', 'speed', 'memory'];
const cells = ({ spin, ours, ratio }) => [
  ...[spin, ours].map(cost),
  ...[ratio, ours.megabytes / spin.megabytes].map(times),
];

function safety() {
  const results = SAFETY.map((model) => {
    const { states } = quorate(model, '--safety --no-reduction');
    compileVerifier(model, [], ['-DSAFETY', '-DNOFAIR']);
    const result = race(model, states, [], '--safety');
    if (result.spin.states !== states) {
      throw new Error(`${model.title}: Spin has ${result.spin.states} states, not ${states}.`);
    }
    return { ...result, row: [model.title, whole(states), whole(result.ours.states)] };
  });
  const mean = results.reduce((all, { ratio }) => all * ratio, 1) ** (1 / results.length);
  table(
    `Time to a safety verdict: ${times(mean)} Spin's speed as the geometric mean`,
    ['model', 'states', 'after reduction', ...COLUMNS],
    results.map((result) => [...result.row, ...cells(result)]),
  );
}

function liveness() {
  const rows = LIVENESS.map((model) => {
    const { states } = quorate(model, '--safety --no-reduction');
    compileVerifier(model, ['-DLIVENESS'], ['-DNFAIR=3']);
    return [model.title, ...cells(race(model, 2 * states, ['-a', '-f'], ''))];
  });
  table('Liveness under weak fairness, beside `pan -a -f`', ['model', ...COLUMNS], rows);
}

function large() {
  const run = quorate(LARGE, '--safety --no-reduction');
  const row = [LARGE.title, whole(run.states), cost(run)];
  table('Every state kept, with `--no-reduction`', ['model', 'states', 'Quorate'], [row]);
}

try {
  const parts = Object.entries({ safety, liveness, large });
  const chosen = parts.filter(([name]) => process.argv.includes(name));
  for (const [, part] of chosen.length > 0 ? chosen : parts) part();
} finally {
  rmSync(folder, { recursive: true });
}
