// The time per message of every algorithm at three sizes. It should grow only where a message
// carries, or makes its receiver go through, data about every process.
import { createSystem } from 'quorate';
import { loadCatalogue } from 'quorate/machines';
import { quick, table, times } from './report.js';

const only = process.argv.slice(2).filter((word) => !word.startsWith('--'));
/** Larger workloads, the exponential and the cubic ones among them, are cut after so many steps. */
const STEPS = quick ? 1_000 : 15_000;
/** With few enough starting, a run gets past its first broadcast before it is cut. */
const STARTERS = 5;

const sizesOf = ({ traits }) => [5, 50, quick ? 100 : traits?.includes('ring') ? 1_000 : 500];

function workloadOf({ family }, nodes) {
  if (family !== 'mutex' && family !== 'election') return { requests: 10, think: 4 };
  const count = Math.min(STARTERS, nodes - 1);
  const start = Array.from({ length: count }, (_, nth) => 1 + Math.floor((nth * nodes) / count));
  return { start, requests: family === 'mutex' ? 100 : 1 };
}

/** With roles, the last one that may grow gets the size. */
function sized({ roles = {} }, nodes) {
  const role = Object.keys(roles).findLast((name) => roles[name].max !== 1);
  return role ? { [role]: nodes } : nodes;
}

/** A run that is cut leaves messages unread, so sending and delivering count a half each. */
function microsecondsPerMessage(algorithm, nodes) {
  let [elapsed, steps, messages] = [0, 0, 0];
  for (let seed = 1; steps < STEPS; seed++) {
    const scenario = {
      ...workloadOf(algorithm, nodes),
      nodes: sized(algorithm, nodes),
      seed,
      trace: false,
    };
    const system = createSystem(algorithm, { ...scenario, until: { steps: STEPS } });
    const start = performance.now();
    for (let step; (step = system.step()); steps++) {
      messages += ((step.sent?.length ?? 0) + Number(step.kind === 'deliver')) / 2;
    }
    elapsed += performance.now() - start;
  }
  return (1000 * elapsed) / messages;
}

const rows = [];
for (const algorithm of await loadCatalogue()) {
  if (only.length > 0 && !only.includes(algorithm.name)) continue;
  const sizes = sizesOf(algorithm);
  microsecondsPerMessage(algorithm, sizes[0]); // Warms up.
  const costs = sizes.map((nodes) => microsecondsPerMessage(algorithm, nodes));
  const [small, medium, large] = costs.map(Math.round);
  rows.push([`\`${algorithm.name}\``, small, medium, sizes[2], large, times(costs[2] / costs[0])]);
}
const header = ['algorithm', 'n = 5', 'n = 50', 'largest n', 'there', 'against n = 5'];
table('µs per message', header, rows);
