/** From closing the tab that leads and holds a lock to the next tab's turn, beside plain Web Locks. */
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { median, quick, table, times } from './report.js';

const PAGE_SCRIPT = `
import { broadcastChannel, join } from 'quorate/cluster';
const hold = (locks, name) => void locks.request(name, () => new Promise(() => note())).catch(() => {});
const contenders = {
  webLocks: (name) => hold(navigator.locks, name),
  lead: async (name) => (await join({ transport: broadcastChannel(name) })).whileLeader(() => note()),
  lock: async (name) => hold((await join({ transport: broadcastChannel(name) })).locks, name),
};
let note;
window.turn = new Promise((resolve) => (note = () => resolve(Date.now())));
window.contend = async (kind, name) => void (await contenders[kind](name));`;

const stdin = { contents: PAGE_SCRIPT, resolveDir: import.meta.dirname };
const [script] = buildSync({ stdin, bundle: true, minify: true, write: false }).outputFiles;
const server = createServer(({ url }, response) => {
  response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
  response.end(url === '/' ? '<script src="/page.js"></script>' : script.text);
}).listen(0, '127.0.0.1');
await once(server, 'listening');

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
});
const context = await browser.newContext();

async function openTab(kind, name) {
  const tab = await context.newPage();
  await tab.goto(`http://127.0.0.1:${server.address().port}/`);
  await tab.evaluate(`contend('${kind}', '${name}')`);
  return tab;
}

async function handOverMs(kind, name) {
  const first = await openTab(kind, name);
  await first.evaluate('turn');
  const second = await openTab(kind, name);
  await second.waitForTimeout(300);
  const closedAt = Date.now();
  await first.close();
  const ms = (await second.evaluate('turn')) - closedAt;
  await second.close();
  return ms;
}

const LABELS = { webLocks: 'navigator.locks', lead: 'Quorate, the lead', lock: 'Quorate, a lock' };
const samples = { webLocks: [], lead: [], lock: [] };
for (let round = 0; round < (quick ? 3 : 15); round++) {
  for (const kind in samples) samples[kind].push(await handOverMs(kind, `${kind}-${round}`));
}
await browser.close();
server.close();
table(
  'From closing the leading tab to the turn of the next, in an open group on default settings',
  ['what', 'median ms', 'beside Web Locks'],
  Object.entries(samples).map(([kind, ms]) => [
    LABELS[kind],
    median(ms),
    times(median(ms) / median(samples.webLocks)),
  ]),
);
