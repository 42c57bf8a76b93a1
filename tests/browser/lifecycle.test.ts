/** Tabs that the browser really freezes, throttles and closes. */
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { startChromium, type Tab } from './devtools.js';

let browser: Awaited<ReturnType<typeof startChromium>>;
let server: Server;
let origin: string;
let channels = 0;
const tabs = new Map<string, Tab>();

const PAGE_SCRIPT = `
import { broadcastChannel, join } from './packages/cluster/index.ts';
const window = self;
window.broadcastChannel = broadcastChannel;
window.start = async (channel, options) => {
  window.problems = [];
  window.reigns = [];
  const onProblem = ({ message }) => problems.push(message);
  window.node = await join({ ...options, transport: broadcastChannel(channel), onProblem });
  node.whileLeader((reign) => void reigns.push(reign));
};
/** Resolves at the grant, and holds the lock for good. */
window.hold = () =>
  new Promise((granted) => {
    const holding = node.locks.request('x', (lock) => new Promise(() => granted((window.lock = lock).token)));
    holding.catch(() => {});
  });`;

beforeAll(async () => {
  const stdin = { contents: PAGE_SCRIPT, resolveDir: '.' };
  const [{ text }] = (await build({ stdin, bundle: true, write: false })).outputFiles;
  server = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
    response.end(url === '/' ? '<script src="/page.js"></script>' : text);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  origin = `http://127.0.0.1:${server.address().port}/`;
  browser = await startChromium();
});
afterEach(async () => {
  for (const id of tabs.keys()) await close(id);
  channels++;
});
afterAll(async () => {
  await browser?.stop();
  server.close();
});

async function eventually(tab: Tab, expression: string) {
  for (;;) {
    const value = await tab.evaluate(expression);
    if (value) return value;
    await sleep(20);
  }
}

async function open(id: string, options: object) {
  const tab = tabs.get(id) ?? (await browser.open(origin));
  tabs.set(id, tab);
  await eventually(tab, '!!window.start && !window.node');
  await tab.evaluate(`start('${channels}', ${JSON.stringify({ id, ...options })})`);
  return tab;
}

async function close(id: string) {
  await tabs.get(id)!.close();
  tabs.delete(id);
}

/** The leader that these tabs name, once they agree on one of their own. */
async function leaderAmong(ids: string[]) {
  for (;;) {
    const ready = "node.status.state === 'ready' && node.leader";
    const named = await Promise.all(ids.map((id) => tabs.get(id)!.evaluate(ready)));
    if (new Set(named).size === 1 && ids.includes(named[0])) return named[0] as string;
    await sleep(20);
  }
}

const without = (ids: string[], gone: string) => ids.filter((id) => id !== gone);
const IDS = ['a', 'b', 'c'];

describe.each([
  ['a fixed group', { members: IDS }],
  ['an open group', {}],
])('in %s', (_, group) => {
  test('closing the leader, which holds a lock, costs no lease', async () => {
    // No test waits for this long, so a hand-over that waited for the lease would fail it.
    for (const id of IDS) await open(id, { ...group, leaseMs: 600_000 });
    const leader = await leaderAmong(IDS);
    const others = without(IDS, leader);
    const token = await tabs.get(leader)!.evaluate('hold()');
    const next = tabs.get(others[0])!.evaluate('hold()');
    await close(leader);
    expect(await next).toBeGreaterThan(token);
    expect(others).toContain(await leaderAmong(others));
  });

  test('a frozen tab loses the lead and its lock, is not elected, and knows so on resuming', async () => {
    for (const id of IDS) await open(id, group);
    const first = await leaderAmong(IDS);
    const [frozen, others] = [tabs.get(first)!, without(IDS, first)];
    const token = await frozen.evaluate('hold()');
    await frozen.freeze();
    for (let round = 0; round < 2; round++) {
      const leader = tabs.get(await leaderAmong(others))!;
      const term = await leader.evaluate('node.resign(), node.status.term');
      await eventually(leader, `node.status.term > ${term ?? 0}`);
    }
    expect(await tabs.get(others[0])!.evaluate('hold()')).toBeGreaterThan(token);
    await frozen.thaw();
    const seen = '[lock.signal.aborted, reigns.map(({ signal }) => signal.aborted)]';
    expect(await frozen.evaluate(seen)).toEqual([true, [true]]);
    expect(others).toContain(await leaderAmong(IDS));
  }, 120_000);
});

test('an open group goes from one tab to seven to one, as tabs are reloaded, closed and frozen', async () => {
  const options = { leaseMs: 600_000 };
  const tokens: number[] = [];
  const takeLock = async (id: string) =>
    tokens.push(await tabs.get(id)!.evaluate("node.locks.request('x', ({ token }) => token)"));
  let ids: string[] = [];
  for (const id of 'abcdefg') {
    await open(id, options);
    ids.push(id);
    await takeLock(id);
  }
  expect(await leaderAmong(ids)).toBe('a');
  await tabs.get('a')!.reload();
  await leaderAmong(without(ids, 'a'));
  await open('a', options);
  while (ids.length > 2) {
    const leader = await leaderAmong(ids);
    await tabs.get(leader)!.evaluate('hold()');
    await close(leader);
    ids = without(ids, leader);
    await takeLock(ids[0]);
  }
  const leader = await leaderAmong(ids);
  await tabs.get(leader)!.freeze();
  await close(leader);
  await takeLock(await leaderAmong(without(ids, leader)));
  expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
});

test("a page's worker leads, and when it is terminated its lock moves on without a lease", async () => {
  const options = { leaseMs: 600_000 };
  const tab = await browser.open(origin);
  tabs.set('page', tab);
  await eventually(tab, '!!window.start');
  const script = `importScripts('${origin}page.js');
    start('${channels}', ${JSON.stringify({ id: 'worker', ...options })}).then(hold).then(postMessage)`;
  const token = await tab.evaluate(`new Promise((resolve) => {
    window.worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(script)}])));
    worker.onmessage = ({ data }) => resolve(data);
  })`);
  await open('page', options);
  await eventually(tab, "node.leader === 'worker'");
  expect(await tab.evaluate('worker.terminate(), hold()')).toBeGreaterThan(token);
});

test('hidden tabs keep the lead and their locks while timers fire once a minute', async () => {
  const groups = {
    a: { members: ['a'] },
    b: { members: ['b', 'c'] },
    c: { members: ['b', 'c'] },
    d: {},
  };
  for (const [id, group] of Object.entries(groups)) {
    if (id !== 'c') channels++;
    await open(id, group);
  }
  await leaderAmong(['b', 'c']);
  for (const id of 'abd') await tabs.get(id)!.evaluate('hold()');
  const control = tabs.get('a')!;
  await control.evaluate('window.beats = 0, setInterval(() => beats++, 10)');
  tabs.set('front', await browser.open('about:blank'));
  // On a busy machine the throttling begins late.
  let before;
  do {
    before = await control.evaluate('beats');
    await sleep(3000);
  } while ((await control.evaluate('beats')) > before);
  await sleep(20_000);
  // The page's own timer shows that the throttling is real.
  expect((await control.evaluate('beats')) - before).toBeLessThan(3);
  const seen = `[document.hidden, window.lock?.signal.aborted ?? false, problems]`;
  const reigns = [];
  for (const id of 'abcd') {
    expect(await tabs.get(id)!.evaluate(seen)).toEqual([true, false, []]);
    reigns.push(...(await tabs.get(id)!.evaluate('reigns.map(({ signal }) => signal.aborted)')));
  }
  expect(reigns).toEqual([false, false, false]);
}, 120_000);

test('the register of the tabs loses none of their rival writes', async () => {
  for (const id of IDS) await open(id, { members: IDS });
  const add = (id: string, times: number) => `(async () => {
    const { register } = await broadcastChannel('register').connect('${id}', {});
    for (let done = 0, value = await register.read(); done < ${times}; ) {
      const next = parseInt(value ?? '0') + 1 + ' ${id}';
      value = await register.compareAndSet(value, next);
      if (value === next) done++;
    }
    return register.read();
  })()`;
  await Promise.all(IDS.map((id) => tabs.get(id)!.evaluate(add(id, 40))));
  expect(parseInt(await tabs.get('a')!.evaluate(add('a', 0)))).toBe(120);
});
