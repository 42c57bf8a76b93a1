/** Real tabs over a real BroadcastChannel. They load the built package. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { createServer, type ViteDevServer } from 'vite';
import { launchChromium, loopbackPage } from './chromium.js';

const cacheDir = mkdtempSync(join(tmpdir(), 'quorate-tabs-'));
let browser: Browser;
let server: ViteDevServer;

beforeAll(async () => {
  // The development server, because only there does StrictMode join, leave and join again.
  server = await createServer({
    root: 'examples/react-leader',
    cacheDir,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, watch: null, hmr: false },
  });
  [browser] = await Promise.all([launchChromium(), server.listen()]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  rmSync(cacheDir, { recursive: true });
});

async function openTabs(ids: string) {
  const { page, problems } = await loopbackPage(browser);
  const tabs: Page[] = [];
  for (const id of ids) {
    const tab = tabs.length === 0 ? page : await page.context().newPage();
    tab.on('console', (line) => line.type() === 'warning' && problems.push(line.text()));
    await tab.goto(`${server.resolvedUrls!.local[0]}?id=${id}`);
    tabs.push(tab);
  }
  return { tabs, problems };
}

test('two tabs share a lock', async () => {
  const { tabs, problems } = await openTabs('ab');
  const library = `/@fs${resolve('dist/packages/cluster/index.js')}`;
  // As text, because Jest would take an `import` in this file for its own.
  const work = (id: string) => `(async () => {
    const { join, broadcastChannel } = await import(${JSON.stringify(library)});
    const transport = broadcastChannel('shared');
    const node = await join({ id: '${id}', members: ['a', 'b'], transport });
    const stays = [];
    for (let nth = 0; nth < 10; nth++) {
      await node.locks.request('x', async ({ token }) => {
        const from = Date.now();
        await new Promise((resolve) => setTimeout(resolve, 20));
        stays.push({ id: node.id, token, from, to: Date.now() });
      });
    }
    return stays;
  })()`;
  type Stay = { id: string; token: number; from: number; to: number };
  const results = await Promise.all(
    [...'ab'].map((id, nth) => tabs[nth].evaluate<Stay[]>(work(id))),
  );
  const stays = results.flat().sort((a, b) => a.token - b.token);
  expect(stays.filter(({ from }, nth) => from < stays[nth - 1]?.to)).toEqual([]);
  expect(stays.map(({ id }) => id).join('')).toContain('abab');
  expect(new Set(stays.map(({ token }) => token)).size).toBe(20);
  expect(problems).toEqual([]);
  await tabs[0].context().close();
});

test('the React example shows the leader, and another when that one resigns or closes', async () => {
  const { tabs, problems } = await openTabs('abc');
  const leaderAmong = async (candidates: Page[]) => {
    const leads = (tab: Page) =>
      tab
        .getByRole('heading', { name: /leads/ })
        .waitFor()
        .then(() => tab);
    const leader = await Promise.any(candidates.map(leads));
    const id = new URL(leader.url()).searchParams.get('id');
    for (const tab of candidates) await tab.getByText(`The leader is "${id}".`).waitFor();
    return leader;
  };
  const first = await leaderAmong(tabs);
  await first.getByRole('button', { name: 'Resign' }).click();
  const second = await leaderAmong(tabs.filter((tab) => tab !== first));
  await second.close();
  const last = await leaderAmong(tabs.filter((tab) => tab !== second));
  if (process.env.SHOT) await last.screenshot({ path: process.env.SHOT });
  expect(await last.getByRole('listitem').allTextContents()).toContainEqual(
    expect.stringContaining('not heard'),
  );
  expect(await last.getByRole('button').isEnabled()).toBe(true);
  expect(problems).toEqual([]);
});
