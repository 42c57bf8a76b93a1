/** The child processes load the built package. */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { join, type Connection } from 'quorate/cluster';
import { local } from 'quorate/local';
import { describeTransport, until } from './conformance.js';
import { FIRST_RELEASE } from './first-release.js';

const root = mkdtempSync('/tmp/quorate-');
const children: ChildProcess[] = [];
const connections: Connection[] = [];
let folders = 0;

afterEach(async () => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
  await Promise.all(connections.splice(0).map((connection) => connection.close()));
});
afterAll(() => rmSync(root, { recursive: true }));

describeTransport('local', () => local(`../any/${++folders} 節`, { directory: root }), {
  watches: true,
});

async function startChild(directory: string, user = '') {
  const child = fork(new URL('local-process.js', import.meta.url), ['jobs', directory, user]);
  children.push(child);
  await once(child, 'message');
  return child;
}

async function connect(directory: string, id = 'parent') {
  const frames: unknown[] = [];
  const note = (frame: unknown) => frames.push(frame);
  const connection = await local('jobs', { directory }).connect(id, { receive: note, fail: note });
  connections.push(connection);
  return { ...connection, frames };
}

test('a killed process is known to have ended, a stopped one is not, and nothing piles up', async () => {
  const directory = `${root}/${++folders}`;
  const [child, { watch }] = [await startChild(directory), await connect(directory)];
  let ended = false;
  child.kill('SIGSTOP');
  watch!('child', () => (ended = true));
  await sleep(100);
  expect(ended).toBe(false);
  child.kill('SIGKILL');
  await Promise.all([once(child, 'exit'), until(() => ended)]);
  await connect(directory, 'later');
  await until(() => !readdirSync(directory, { recursive: true }).join().includes(`${child.pid}-`));
});

test('the register loses no write of rival processes, and a stopped one holds nobody up', async () => {
  const directory = `${root}/${++folders}`;
  const [stopped, ...others] = await Promise.all([1, 2, 3].map(() => startChild(directory)));
  const { register } = await connect(directory);
  const add = (child: ChildProcess) => (child.send(300), once(child, 'message'));
  const resumed = add(stopped);
  while ((await register!.read()) === undefined) await sleep(1);
  stopped.kill('SIGSTOP');
  await Promise.all(others.map(add));
  stopped.kill('SIGCONT');
  await resumed;
  // A writer that is paused just after its write cannot tell that it succeeded, and writes again.
  const extra = parseInt((await register!.read())!) - 900;
  expect(extra).toBeGreaterThanOrEqual(0);
  expect(extra).toBeLessThan(100);
});

test('connections find each other again after their folder has been removed', async () => {
  const directory = `${root}/${++folders}`;
  const [a, b] = [await connect(directory, 'a'), await connect(directory, 'b')];
  rmSync(directory, { recursive: true });
  await until(() => (a.send('b', 'hello'), b.frames.length > 0));
  expect([a.frames, b.frames[0]]).toEqual([[], 'hello']);
});

test('a folder that is a link, or whose path is too long, is refused', async () => {
  symlinkSync(root, `${root}/link`);
  await expect(connect(`${root}/link`)).rejects.toThrow('not a link');
  await expect(connect(`${root}/${'x'.repeat(80)}`)).rejects.toThrow('too long a path');
  expect(() => local('jobs', { dir: root } as never)).toThrow('only option');
});

test('when a leader that holds a lock is killed, the next grant waits for no lease', async () => {
  const directory = `${root}/${++folders}`;
  const child = await startChild(directory);
  child.send('hold');
  const [token] = await once(child, 'message');
  const node = await join({ transport: local('group', { directory }), leaseMs: 600_000 });
  const request = node.locks.request('x', (lock) => lock.token);
  await until(() => node.leader === 'child');
  child.kill('SIGKILL');
  expect(await request).toBeGreaterThan(token);
  await node.leave();
});

test('a deleted folder makes no stopped holder pass for dead, and lets no newcomer in', async () => {
  const directory = `${root}/${++folders}`;
  const child = await startChild(directory);
  child.send('hold');
  await once(child, 'message');
  const options = { transport: local('group', { directory }), leaseMs: 600_000 };
  child.kill('SIGSTOP');
  rmSync(directory, { recursive: true, maxRetries: 5 });
  const newcomer = await join(options);
  const { watch } = await connect(directory);
  let [ended, entered] = [false, false];
  watch!('child', () => (ended = true));
  newcomer.locks.request('x', () => (entered = true)).catch(() => {});
  await until(() => entered || newcomer.status.state === 'blocked');
  expect([ended, entered]).toEqual([false, false]);
  expect(newcomer.status.reason).toContain('has lost data');
  child.kill('SIGKILL');
  await until(() => ended);
  await newcomer.leave();
});

// Only root can change its user. Anyone else still runs it with a umask that admits nobody.
test('two users share a group through a folder that both may write to', async () => {
  const directory = mkdtempSync('/tmp/quorate-');
  chmodSync(directory, 0o1777);
  const [first, second] = await Promise.all(
    ['60001', '60002'].map((user) => startChild(directory, user)),
  );
  first.send('hold');
  const [token] = await once(first, 'message');
  const next = once(second, 'message');
  second.send('hold');
  expect(await Promise.race([next, sleep(500, 'waits')])).toBe('waits');
  expect(
    readdirSync(directory).map((name) => statSync(`${directory}/${name}`).mode & 0o006),
  ).not.toContain(0);
  first.kill('SIGKILL');
  expect((await next)[0]).toBeGreaterThan(token);
  second.kill('SIGKILL');
  rmSync(directory, { recursive: true, maxRetries: 5 });
});

test.each(['left', 'killed'] as const)(
  'the folder of a first release whose leader had %s opens, with higher tokens',
  async (end) => {
    const [directory, { file, text, token }] = [`${root}/${++folders}`, FIRST_RELEASE[end]];
    mkdirSync(dirname(`${directory}/${file}`), { recursive: true, mode: 0o700 });
    writeFileSync(`${directory}/${file}`, text);
    const node = await join({ transport: local('jobs', { directory }) });
    expect(await node.locks.request('x', (lock) => lock.token)).toBeGreaterThan(token);
    await node.leave();
  },
);

test('a node that fails while its callback runs does not pass for dead', async () => {
  const transport = local('failing', { directory: root });
  let broken = false;
  const storage = { load: () => undefined, save: () => broken && JSON.parse('') };
  const options = { members: [...'abc'], transport, leaseMs: 1000, onProblem() {} };
  const nodes = await Promise.all(
    [...'abc'].map((id) => join({ id, storage: id === 'c' ? storage : undefined, ...options })),
  );
  let entered = false;
  let rival;
  const request = nodes[2].locks.request('x', async ({ signal }) => {
    rival = nodes[1].locks.request('x', () => (entered = true));
    broken = true;
    for (const node of nodes) node.resign();
    await once(signal, 'abort');
    await sleep(100);
    broken = entered;
  });
  await expect(request).rejects.toThrow();
  expect(broken).toBe(false);
  await rival;
  await Promise.all(nodes.map((node) => node.leave()));
  await sleep(1000);
});
