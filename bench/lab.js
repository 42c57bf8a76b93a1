// The lab in Chromium: how soon it is usable, how long a redraw takes, and how long a large trace
// takes to open. A redraw runs from the key or the drag to the end of the frame's main-thread work.
/* global document, requestAnimationFrame, dispatchEvent, KeyboardEvent, HTMLInputElement */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { simulate } from 'quorate';
import { writeTrace } from 'quorate/formats';
import { loadAlgorithm } from 'quorate/machines';
import { median, quick, table } from './report.js';

const [LOADS, SAMPLES] = quick ? [1, 15] : [7, 120];
const [LONG, HUGE] = quick ? [1_000, 5_000] : [10_000, 100_000];
const MAIN = fileURLToPath(new URL('../dist/packages/cli/main.js', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'));
const onPath = process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium'));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
});
const rows = [];

const format = (ms) => ms.toFixed(ms < 100 ? 1 : 0);

/** A single time has no 95th percentile. */
function report(what, times) {
  const tail = times.toSorted((a, b) => a - b)[Math.ceil(0.95 * times.length) - 1];
  rows.push([what, format(median(times)), times.length > 1 ? format(tail) : '']);
}

async function serving(args, work) {
  const server = spawn(process.execPath, [MAIN, 'lab', '--no-open', ...args]);
  try {
    await work(String(await once(server.stdout, 'data')).trim());
  } finally {
    server.kill();
  }
}

/** With an empty cache. The times count from the start of the navigation. */
async function load(url) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 650 } });
  await page.addInitScript(() => {
    const shown = (selector) =>
      new Promise((resolve) => {
        const look = () =>
          document.querySelector(selector)
            ? resolve(performance.now())
            : requestAnimationFrame(look);
        look();
      });
    globalThis.milestones = Promise.all([shown('.network .process'), shown('.quorate-chart')]);
  });
  await page.goto(url);
  const [usable, chart] = await page.evaluate(() => globalThis.milestones);
  return { page, usable, chart };
}

/** Runs in the page. */
async function redraws({ how, count }) {
  const slider = document.querySelector('.scrubber input');
  const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
  const scrub = (share) => {
    set.call(slider, Math.floor(share * slider.max));
    slider.dispatchEvent(new Event('input', { bubbles: true }));
  };
  const inFrame = (act) =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const [start, before, channel] = [performance.now(), slider.value, new MessageChannel()];
        act();
        channel.port1.onmessage = () =>
          resolve(slider.value === before ? NaN : performance.now() - start);
        channel.port2.postMessage(0);
      }),
    );
  scrub(0.5);
  while (document.querySelector('.side-panel .empty')) await new Promise(requestAnimationFrame);
  const times = [];
  for (let nth = 1; nth <= count; nth++) {
    const press = () => dispatchEvent(new KeyboardEvent('keydown', { key: how }));
    times.push(await inFrame(how === 'scrub' ? () => scrub((nth * 0.618034) % 1) : press));
  }
  if (times.some(Number.isNaN)) throw new Error(`The position did not move on ${how}.`);
  return times;
}

async function measureTrace(name, steps) {
  const file = join(folder, 'trace.json');
  const scenario = { nodes: 13, requests: steps / 100, until: { steps } };
  const { trace } = simulate(await loadAlgorithm(name), scenario);
  writeFileSync(file, writeTrace(trace));
  const what = `${name}, 13 processes, ${trace.steps.length.toLocaleString('en')} events`;
  await serving([file], async (url) => {
    const { page, usable } = await load(url);
    report(`${what}: open`, [usable]);
    for (const [how, label] of [
      ['ArrowRight', 'step'],
      ['ArrowLeft', 'step back'],
      ['scrub', 'scrub'],
    ]) {
      const times = await page.evaluate(redraws, { how, count: SAMPLES });
      report(`${what}: ${label}`, times);
    }
    await page.close();
  });
}

async function measureRun(url, name, nodes) {
  // The second half of the run must have a step for every sample.
  const { page, usable } = await load(
    `${url}#algorithm=${name}&nodes=${nodes}&requests=${nodes < 100 ? 2 : 1}`,
  );
  const times = await page.evaluate(redraws, { how: 'ArrowRight', count: SAMPLES });
  report(`${name}, ${nodes} processes: open`, [usable]);
  report(`${name}, ${nodes} processes: step`, times);
  await page.close();
}

try {
  await serving([], async (url) => {
    const loads = [];
    while (loads.length < LOADS) {
      loads.push(await load(url));
      await loads.at(-1).page.close();
    }
    report(
      'first page: usable',
      loads.map(({ usable }) => usable),
    );
    report(
      'first page: with its statechart',
      loads.map(({ chart }) => chart),
    );
    for (const nodes of [13, 100])
      for (const name of ['ricart-agrawala', 'maekawa']) await measureRun(url, name, nodes);
  });
  await measureTrace('maekawa', LONG);
  await measureTrace('ricart-agrawala', LONG);
  await measureTrace('maekawa', HUGE);
  table('The lab in Chromium', ['what', 'median ms', '95th percentile'], rows);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
