// Reading logs and drawing diagrams at two sizes, to show that the cost is linear, and that
// drawing a window costs about the same at both.
import { createDiagram, Causality } from 'quorate';
import { readLog, writeLog } from 'quorate/formats';
import { loadCatalogue } from 'quorate/machines';
import { diagramSvg, layoutChart, layoutDiagram } from 'quorate/render';

const quick = process.argv.includes('--quick');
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

async function median(work, runs) {
  const times = [];
  for (let run = 0; run < (quick ? 1 : runs); run++) times.push(await milliseconds(work));
  return times.sort((a, b) => a - b)[times.length >> 1];
}

async function measure(size) {
  const diagram = diagramWith(size);
  const log = writeLog(diagram);
  const layout = layoutDiagram(diagram, { timestamps: 'lamport' });
  const window = { left: layout.width / 2, width: 1400 };
  const selected = size / 2;
  return {
    'read a log': await median(() => readLog(log, 'bench.log'), 5),
    'write a log': await median(() => writeLog(diagram), 5),
    'all vector timestamps': await median(() => new Causality(diagram).vector(0), 5),
    'lay out a diagram': await median(() => layoutDiagram(diagram, { timestamps: 'lamport' }), 5),
    'draw a window': await median(() => diagramSvg(layout, { window }), 51),
    'draw a window, an event selected': await median(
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
const headings = SIZES.map((size) => `${size.toLocaleString('en')} events (ms)`);
console.log(`| ${PROCESSES} processes | ${headings.join(' | ')} | ratio |\n|---|--:|--:|--:|`);
for (const [task, time] of Object.entries(small)) {
  const cells = [time, large[task], large[task] / time].map((value) => value.toFixed(1));
  console.log(`| ${task} | ${cells.join(' | ')}× |`);
}

const charts = [];
for (const { name, machine } of (await loadCatalogue()).slice(0, quick ? 2 : undefined)) {
  charts.push({ name, time: await median(() => layoutChart(machine), 3) });
}
const slowest = charts.reduce((a, b) => (b.time > a.time ? b : a));
console.log('\n| task | ms |\n|---|--:|');
console.log(`| lay out the slowest chart (${slowest.name}) | ${slowest.time.toFixed(0)} |`);
console.log(`| refuse a runaway pattern | ${(await median(refuseRunaway, 3)).toFixed(0)} |`);
