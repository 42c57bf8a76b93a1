/** `check` beside xstate/graph, on plain machines that both can explore. */
import { getAdjacencyMap, getShortestPaths } from 'xstate/graph';
import { check, fromMachine } from 'quorate';
import { machines } from './plain-machines.js';
import { median, quick, table, times, whole } from './report.js';

async function timed(explore) {
  const runs = [];
  for (let run = 0; run < (quick ? 1 : 3); run++) {
    const start = performance.now();
    runs.push({ states: await explore(), ms: performance.now() - start });
  }
  return { states: runs[0].states, ms: median(runs.map(({ ms }) => ms)) };
}

/** A long count looks endless to the checker, which would bound it by itself. These cut nothing off. */
const BOUNDS = { uploads: { done: 1000, failed: 1000 } };

const rows = [];
for (const [name, machine] of Object.entries(machines(quick))) {
  const paths = await timed(() => getShortestPaths(machine).length);
  const map = await timed(() => Object.keys(getAdjacencyMap(machine, {})).length);
  const ours = await timed(async () => {
    const { verdict, states } = await check(fromMachine(machine), { bounds: BOUNDS[name] });
    if (verdict !== 'holds') throw new Error(`${name} is ${verdict}.`);
    return states;
  });
  if (ours.states !== paths.states || ours.states !== map.states) {
    throw new Error(`${name}: ${ours.states} states, against ${paths.states} and ${map.states}.`);
  }
  const speeds = [paths, map].map(({ ms }) => times(ms / ours.ms));
  rows.push([name, ...[ours.states, paths.ms, map.ms, ours.ms].map(whole), ...speeds]);
}
table(
  'Every state of a plain machine, in ms',
  [
    'machine',
    'states',
    '`getShortestPaths`',
    '`getAdjacencyMap`',
    '`check`',
    'against the paths',
    'against the map',
  ],
  rows,
);
