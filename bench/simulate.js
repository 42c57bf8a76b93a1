/** Simulated runs and sweeps, beside the same machines as bare XState actors fed from an array. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { createActor } from 'xstate';
import { simulate, sweep } from 'quorate';
import { Setup } from 'quorate/core';
import { centralized, lamport, maekawa, ricartAgrawala, tokenRing } from 'quorate/machines';
import { measured } from './measured.js';
import { median, quick, table, times, whole } from './report.js';

const STEPS = quick ? 10_000 : 100_000;
const ROUNDS = quick ? 1 : 3;

/** The Spin twin's machine is plain XState. Node 20 cannot import TypeScript. */
async function plainMachine() {
  const source = readFileSync(new URL('models/ricart-agrawala.ts', import.meta.url), 'utf8');
  const file = new URL('../node_modules/.cache/ricart-agrawala.mjs', import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, transformSync(source, { loader: 'ts' }).code);
  return { ...(await import(file)).default, name: 'ricart-agrawala, plain XState' };
}

/** No delays, no properties and no trace. Making the actors is not timed. */
function bare(setup) {
  const { nodes, requests } = setup.scenario;
  const queue = [];
  const actors = new Map();
  let steps = 0;
  nodes.forEach((id, index) => {
    const actor = createActor(setup.algorithm.machine, { input: setup.inputOf(index) });
    actor.on('send', ({ to, message }) => queue.push([to, { ...message, from: id }]));
    actors.set(id, { actor: actor.start(), left: requests[index], inside: false });
    if (requests[index] > 0) queue.push([id, { type: 'acquire' }]);
  });
  const start = performance.now();
  for (const [id, event] of queue) {
    const process = actors.get(id);
    process.actor.send(event);
    // A message to oneself is part of the step that sent it.
    if (event.from !== id) steps++;
    if (event.type === 'release') {
      process.inside = false;
      if (--process.left > 0) queue.push([id, { type: 'acquire' }]);
    } else if (!process.inside && process.actor.getSnapshot().hasTag('held')) {
      process.inside = true;
      queue.push([id, { type: 'release' }]);
    }
  }
  return { steps, ms: performance.now() - start };
}

const timed = (work) => async () => {
  const start = performance.now();
  const { steps } = await work();
  return { steps, ms: performance.now() - start };
};

async function stepsPerSecond(work) {
  let [steps, ms] = [0, 0];
  while (steps < STEPS) {
    const done = await work();
    steps += done.steps;
    ms += done.ms;
  }
  return (1000 * steps) / ms;
}

async function beside(algorithm, scenario, work) {
  const setup = new Setup(algorithm, scenario);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push([await stepsPerSecond(() => bare(setup)), await stepsPerSecond(timed(work))]);
  }
  const [theirs, ours] = [0, 1].map((side) => median(rounds.map((pair) => pair[side])));
  return [algorithm.name, scenario.nodes, whole(theirs), whole(ours), times(ours / theirs)];
}

const plain = await plainMachine();
const header = (name) => ['algorithm', 'processes', 'bare actors', name, 'speed'];

const runs = [];
for (const algorithm of [plain, ricartAgrawala, centralized, lamport, maekawa]) {
  const scenario = { nodes: 7, requests: 100 };
  runs.push(await beside(algorithm, scenario, () => simulate(algorithm, scenario)));
}
table('Steps per second, with router, properties and trace', header('`simulate`'), runs);

const sweeps = [];
for (const nodes of [5, 50]) {
  for (const algorithm of [plain, ricartAgrawala, maekawa]) {
    const scenario = { nodes, requests: 1 };
    const many = {
      ...scenario,
      threads: 1,
      runs: Math.ceil((nodes === 5 ? 400_000 : 400) / (quick ? 50 : 5)),
    };
    sweeps.push(await beside(algorithm, scenario, () => sweep(algorithm, many)));
  }
}
table('Steps per second on one core, each sweep starting from nothing', header('`sweep`'), sweeps);

const stepCosts = [];
for (const [nodes, steps] of [
  [5, STEPS],
  [5, 10 * STEPS],
  [50, STEPS],
  [1000, STEPS],
]) {
  const work = () => simulate(tokenRing, { nodes, until: { steps }, trace: false });
  stepCosts.push([nodes, whole(steps), (1e6 / (await stepsPerSecond(timed(work)))).toFixed(1)]);
}
table('The cost of a step of `token-ring`', ['processes', 'steps', 'µs a step'], stepCosts);

const script = `import { simulate } from 'quorate'; import { ricartAgrawala } from 'quorate/machines';
  const scenario = { nodes: 5, requests: ${STEPS / 4}, trace: false };
  console.log(simulate(ricartAgrawala, scenario).messages.total);`;
const long = measured([process.execPath, '--input-type=module', '-e', script], import.meta.dirname);
const row = [whole(Number(long.stdout)), long.seconds.toFixed(1), whole(long.megabytes)];
table('One run that keeps no trace, as a whole process', ['messages', 'seconds', 'MB'], [row]);
