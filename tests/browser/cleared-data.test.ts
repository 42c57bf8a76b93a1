/** A logout clears the site's data while a tab holds a lock. The tabs load the built package. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { launchChromium, loopbackPage } from './chromium.js';

const PROGRAM = `
  import { broadcastChannel, join } from 'quorate/cluster';
  window.terms = [];
  window.start = async () => {
    await window.node?.leave();
    const node = (window.node = await join({ transport: broadcastChannel('jobs') }));
    node.whileLeader(({ term }) => terms.push(term));
    node.locks.request('x', (lock) => new Promise((release) => {
      Object.assign(window, { lock, release });
    }));
  };`;
const script = buildSync({
  stdin: { contents: PROGRAM, resolveDir: process.cwd() },
  bundle: true,
  write: false,
}).outputFiles[0].text;
const server = createServer(({ url }, response) => {
  if (url === '/logout') response.setHeader('Clear-Site-Data', '"storage"');
  response.setHeader('Content-Type', url === '/script' ? 'text/javascript' : 'text/html');
  response.end(url === '/script' ? script : '<script src="/script"></script>');
});
let browser: Browser;
let context: BrowserContext;

beforeAll(async () => {
  [browser] = await Promise.all([
    launchChromium(),
    once(server.listen(0, '127.0.0.1'), 'listening'),
  ]);
});
beforeEach(async () => void (context = (await loopbackPage(browser)).page.context()));
afterEach(() => context.close());
afterAll(() => browser?.close().finally(() => server.close()));

async function open(path = '/') {
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
  return page;
}

/** In less than a lease, so without having waited for one. */
const granted = (page: Page) =>
  page.waitForFunction('window.lock', null, { timeout: 7000, polling: 20 });

async function holder() {
  const page = await open();
  await page.evaluate('start()');
  await granted(page);
  return page;
}

async function expectTurns(first: Page, second: Page) {
  await sleep(2000);
  expect(await first.evaluate('[lock.signal.aborted, terms.length]')).toEqual([false, 1]);
  expect(await second.evaluate('[window.lock, terms]')).toEqual([undefined, []]);
  await first.evaluate('release()');
  await granted(second);
  expect(await second.evaluate('lock.token')).toBeGreaterThan(
    await first.evaluate<number>('lock.token'),
  );
}

test('a tab that comes with the logout waits for the holder', async () => {
  const first = await holder();
  const second = await open('/logout');
  await second.evaluate('start()');
  await expectTurns(first, second);
});

test('so does one that comes later, while the holder is too busy to answer', async () => {
  const first = await holder();
  const second = await open('/logout');
  await sleep(1500);
  await first.evaluate(
    'setTimeout(() => { for (const end = Date.now() + 2000; Date.now() < end; ); })',
  );
  await second.evaluate('start()');
  await expectTurns(first, second);
});

test('and one beside an old page that has joined again', async () => {
  const first = await holder();
  const second = await open('/logout');
  await first.evaluate('release(); lock = undefined; terms.length = 0; start()');
  await granted(first);
  await second.evaluate('start()');
  await expectTurns(first, second);
});

test('a reload of the only tab waits for no lease, with or without a logout', async () => {
  const page = await holder();
  for (const path of ['/', '/logout', '/']) {
    const token = await page.evaluate<number>('lock.token');
    await page.goto(new URL(path, page.url()).href);
    await page.evaluate('start()');
    await granted(page);
    expect(await page.evaluate('lock.token')).toBeGreaterThan(token);
  }
});
