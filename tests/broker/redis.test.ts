import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { join } from 'quorate/cluster';
import { redis } from 'quorate/redis';
import { createClient } from 'redis';
import { startRedis } from '../../bench/cluster/servers.js';
import { describeTransport, until, used } from '../cluster/conformance.js';
import { FIRST_RELEASE } from '../cluster/first-release.js';
import { hold, isRising } from '../cluster/harness.js';

let server: Awaited<ReturnType<typeof startRedis>>;
let names = 0;

beforeAll(async () => {
  server = await startRedis();
});
afterAll(() => server?.stop());

const ignore = () => {};
const clients = {
  ioredis: async () => new Redis(server.port, '127.0.0.1').on('error', ignore),
  redis: () =>
    createClient({ url: `redis://${server.address}` })
      .on('error', ignore)
      .connect(),
};

describe.each(['ioredis', 'redis'] as const)('with %s', (kind) => {
  let client;
  beforeAll(async () => {
    client = await clients[kind]();
  });
  afterAll(() => client.disconnect());

  describeTransport('Redis', () => redis(client, `any text: ${++names} *`), { broker: true });

  test('requests made while Redis restarts are all served, and leaving closes what was opened', async () => {
    const [members, transport] = [['a', 'b', 'c'], redis(client, `restart ${kind}`)];
    const options = { members, transport, leaseMs: 1000, onProblem: ignore };
    const nodes = await Promise.all(members.map((id) => join({ id, ...options })));
    await nodes[0].locks.request('x', ignore);
    await server.stop();
    const requests = nodes.map(({ locks }) => locks.request('x', ({ token }) => token));
    await server.start();
    expect(new Set(await Promise.all(requests)).size).toBe(3);
    await Promise.all(nodes.map((node) => node.leave()));
    while (!/connected_clients:1\s/.test(await client.info('clients'))) await sleep(5);
  });

  test('an open group goes on after a flush and an empty restart, and no number falls', async () => {
    const options = { transport: redis(client, `empty ${kind}`), leaseMs: 1000, onProblem: ignore };
    const nodes = [await join(options), await join(options)];
    const [tokens, terms]: number[][] = [[], []];
    for (const node of nodes) node.whileLeader(({ term }) => terms.push(term));
    const flush = () => (client.flushall ?? client.flushAll).call(client);
    const restart = () =>
      server
        .stop()
        .then(() => sleep(1200))
        .then(server.start);
    for (const lose of [ignore, () => flush(), restart]) {
      await lose();
      for (const { locks } of nodes) await locks.request('x', ({ token }) => tokens.push(token));
    }
    await Promise.all(nodes.map((node) => node.leave()));
    await flush();
    const last = await join(options);
    await last.locks.request('x', ({ token }) => tokens.push(token));
    await last.leave();
    expect([tokens.length, isRising(tokens), terms.length > 1, isRising(terms)]).toEqual([
      7,
      true,
      true,
      true,
    ]);
  });
});

describe('a Redis that loses the key', () => {
  let client: Redis;
  beforeAll(async () => {
    client = await clients.ioredis();
  });
  afterAll(() => client.disconnect());

  /** Has Redis evict every key, as it does when it is short of memory. */
  async function evict() {
    await client.config('SET', 'maxmemory-policy', 'allkeys-random', 'maxmemory', 1);
    await client.config('SET', 'maxmemory', 0);
    expect(await client.info('stats')).toMatch(/evicted_keys:[1-9]/);
  }

  test('by eviction disturbs no holder, lets no newcomer in, and lowers no number', async () => {
    const options = { transport: await used(redis(client, 'evicted')), onProblem: ignore };
    const [leader, follower] = [await join(options), await join(options)];
    const holder = hold(follower);
    await until(() => holder.lock);
    await evict();
    const newcomer = await join(options);
    const rival = hold(newcomer);
    while ((await leader.locks.query()).pending.length === 0) await sleep(20);
    expect([holder.lock!.signal.aborted, rival.lock]).toEqual([false, undefined]);
    holder.release();
    await until(() => rival.lock);
    rival.release();
    const { term } = leader.status;
    await Promise.all([leader, follower, newcomer].map((node) => node.leave()));
    await evict();
    const last = await join({ ...options, leaseMs: 1000 });
    const token = await last.locks.request('x', (lock) => lock.token);
    expect(isRising([term!, holder.lock!.token, rival.lock!.token, last.status.term!, token])).toBe(
      true,
    );
    await last.leave();
  });

  test('by a restart lets no newcomer in while a holder is still reconnecting', async () => {
    const slow = new Redis(server.port, '127.0.0.1', { retryStrategy: () => 2000 }).on(
      'error',
      ignore,
    );
    const first = await join({
      transport: await used(redis(slow, 'reconnecting')),
      onProblem: ignore,
    });
    const holder = hold(first);
    await until(() => holder.lock);
    await server.stop();
    await server.start();
    const newcomer = await join({ transport: redis(client, 'reconnecting'), onProblem: ignore });
    const rival = hold(newcomer);
    while (!rival.lock && (await first.locks.query()).pending.length === 0) await sleep(20);
    expect([holder.lock!.signal.aborted, rival.lock]).toEqual([false, undefined]);
    holder.release();
    await until(() => rival.lock);
    rival.release();
    expect(rival.lock!.token).toBeGreaterThan(holder.lock!.token);
    await Promise.all([first, newcomer].map((node) => node.leave()));
    slow.disconnect();
  });

  test('and gets an old value back, as from a replica that lags, lowers no number', async () => {
    const numbers: number[] = [];
    async function life() {
      const node = await join({ transport: redis(client, 'lagging'), onProblem: ignore });
      await node.locks.request('x', ({ token }) => numbers.push(node.status.term!, token));
      await node.leave();
    }
    await used(redis(client, 'lagging'));
    await life();
    const old = await client.hgetall('quorate:lagging');
    await life();
    await client.hset('quorate:lagging', old);
    await life();
    expect([numbers.length, isRising(numbers)]).toEqual([6, true]);
  });
});

test('a failover to a replica that has missed a new holder lets nobody in beside it', async () => {
  const master = await startRedis('--repl-diskless-sync-delay', '0');
  const replica = await startRedis(
    '--repl-diskless-load',
    'swapdb',
    '--replicaof',
    '127.0.0.1',
    `${master.port}`,
  );
  const [old, promoted] = [master, replica].map(({ port }) =>
    new Redis(port, '127.0.0.1').on('error', ignore),
  );
  const options = { transport: await used(redis(old, 'jobs')), leaseMs: 2000, onProblem: ignore };
  const first = await join(options);
  await first.locks.request('x', ignore);
  await first.leave();
  await old.wait(1, 0);
  await promoted.replicaof('NO', 'ONE');
  expect(await promoted.hget('quorate:jobs', 'value')).toContain('"holder":0');
  const second = await join(options);
  const holder = hold(second);
  await until(() => holder.lock);
  await master.stop();
  const third = await join({ ...options, transport: redis(promoted, 'jobs') });
  const seen = await third.locks.request('x', ({ token }) => [
    holder.lock!.signal.aborted,
    token > holder.lock!.token,
  ]);
  expect(seen).toEqual([true, true]);
  holder.release();
  await Promise.all([second.leave(), third.leave()]);
  for (const client of [old, promoted]) client.disconnect();
  await replica.stop();
});

test.each(['left', 'killed'] as const)(
  'the key of a first release whose leader had %s opens, with higher tokens',
  async (end) => {
    const [client, { text, token }] = [await clients.ioredis(), FIRST_RELEASE[end]];
    await client.hset(`quorate:${end}`, 'value', text, 'writtenAt', Date.now() - 60_000);
    const node = await join({ transport: redis(client, end) });
    expect(await node.locks.request('x', (lock) => lock.token)).toBeGreaterThan(token);
    await node.leave();
    client.disconnect();
  },
);

test('what is no open client is refused with the fix', async () => {
  expect(() => redis('redis://127.0.0.1' as never, 'jobs')).toThrow('needs a client of ioredis');
  const transport = redis(createClient({ url: `redis://${server.address}` }), 'jobs');
  await expect(join({ id: 'a', members: ['a'], transport })).rejects.toThrow('client.connect()');
});
