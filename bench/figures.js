// Reading logs and drawing diagrams at two sizes, to show that the cost is linear, and that
// drawing a window costs about the same at both.
import { createDiagram, Causality } from 'quorate';
import { readLog, writeLog } from 'quorate/formats';
import { rolesOf } from 'quorate/core';
import { loadCatalogue } from 'quorate/machines';
import { diagramSvg, layoutChart, layoutDiagram } from 'quorate/render';
import { median, quick, table, times, whole } from './report.js';

const SIZES = quick ? [1_000, 10_000] : [10_000, 100_000];
const PROCESSES = 13;

/** Every second event receives a message from one of the twenty before it. */
function diagramWith(size) {
  let seed = 1;
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const names = Array.from({ length: PROCESSES }, (_, n) => `node-${n + 1}`);
  const counts = names.map(() => 0);
  const [events, messages] = [[], []];
  for (let n = 0; n < size; n++) {
    const process = below(PROCESSES);
    events.push({ name: `event ${n}`, process, index: ++counts[process] });
    if (n > 20 && n % 2) messages.push({ send: n - 1 - below(20), receive: n, to: process });
  }
  return createDiagram(names, events, messages);
}

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function typical(work, runs) {
  const durations = [];
  for (let run = 0; run < (quick ? 1 : runs); run++) durations.push(await milliseconds(work));
  return median(durations);
}

async function measure(size) {
  const diagram = diagramWith(size);
  const log = writeLog(diagram);
  const layout = layoutDiagram(diagram, { timestamps: 'lamport' });
  const window = { left: layout.width / 2, width: 1400 };
  const selected = size / 2;
  return {
    'read a log': await typical(() => readLog(log, 'bench.log'), 5),
    'write a log': await typical(() => writeLog(diagram), 5),
    'all vector timestamps': await typical(() => new Causality(diagram).vector(0), 5),
    'lay out a diagram': await typical(() => layoutDiagram(diagram, { timestamps: 'lamport' }), 5),
    'draw a window': await typical(() => diagramSvg(layout, { window }), 51),
    'draw a window, an event selected': await typical(
      () => diagramSvg(layout, { window, selected }),
      51,
    ),
  };
}

function refuseRunaway() {
  try {
    readLog('a'.repeat(80), 'bench.log', { pattern: '(?<host>(a+)+)!(?<clock>.)(?<event>.)' });
  } catch (error) {
    if (error.message.includes('backtracks')) return;
  }
  throw new Error('The pattern was not refused for backtracking.');
}

const [small, large] = [await measure(SIZES[0]), await measure(SIZES[1])];
table(
  `Diagrams of ${PROCESSES} processes, in ms`,
  ['task', ...SIZES.map((size) => `${whole(size)} events`), 'growth'],
  Object.entries(small).map(([task, ms]) => [
    task,
    ms.toFixed(1),
    large[task].toFixed(1),
    times(large[task] / ms),
  ]),
);

const charts = [];
for (const { machine } of (await loadCatalogue())
  .flatMap(rolesOf)
  .slice(0, quick ? 2 : undefined)) {
  charts.push({ name: machine.id, time: await typical(() => layoutChart(machine), 3) });
}
const slowest = charts.reduce((a, b) => (b.time > a.time ? b : a));
table(
  'Other tasks',
  ['task', 'ms'],
  [
    [`lay out the slowest chart (${slowest.name})`, whole(slowest.time)],
    ['refuse a runaway pattern', whole(await typical(refuseRunaway, 3))],
  ],
);
