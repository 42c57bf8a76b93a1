/** The ways in which applications set up their Redis clients. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { join, type ClusterNode, type Problem } from 'quorate/cluster';
import { redis, type RedisClient } from 'quorate/redis';
import { createClient, createCluster, createSentinel } from 'redis';
import { createCluster as createCluster5 } from 'redis5';
import { freePort, startRedis } from '../../bench/cluster/servers.js';
import { until, used } from '../cluster/conformance.js';

const host = '127.0.0.1';
const folder = mkdtempSync(`${tmpdir()}/quorate-redis-`);
const ignore = () => {};
const servers = {} as Record<
  'one' | 'cluster' | 'sentinel',
  Awaited<ReturnType<typeof startRedis>>
>;
const closers: (() => unknown)[] = [];
let admin: Redis;
let names = 0;

function io(options: RedisOptions = {}) {
  const client = new Redis({ host, port: servers.one.port, ...options }).on('error', ignore);
  closers.push(() => client.disconnect());
  return client;
}

async function opened(client) {
  closers.push(() => client.isOpen && client.destroy());
  await client.on('error', ignore).connect();
  return client;
}

const plain = (options = {}) =>
  opened(createClient({ url: `redis://${servers.one.address}`, ...options }));
const leaveAll = (nodes: ClusterNode[]) => Promise.all(nodes.map((node) => node.leave()));
const takeTurns = (nodes: ClusterNode[]) =>
  Promise.all(nodes.map(({ locks }) => locks.request('x', ({ name }) => name)));

beforeAll(async () => {
  servers.one = await startRedis();
  admin = new Redis(servers.one.port, host);
  const cluster = ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`];
  servers.cluster = await startRedis(...cluster, '--cluster-announce-ip', host, '--dir', folder);
  writeFileSync(`${folder}/sentinel`, `sentinel monitor main ${host} ${servers.one.port} 1\n`);
  servers.sentinel = await startRedis(`${folder}/sentinel`, '--sentinel');
  const member = io({ port: servers.cluster.port });
  await member.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  while (!(await member.cluster('INFO')).includes('state:ok')) await sleep(50);
});
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));
afterAll(async () => {
  admin?.disconnect();
  await Promise.all(Object.values(servers).map((server) => server.stop()));
  rmSync(folder, { recursive: true });
});

const rootNodes = () => [{ url: `redis://${servers.cluster.address}` }];
const sentinels = () => [{ host, port: servers.sentinel.port }];

test.each<[string, () => RedisClient | Promise<RedisClient>]>([
  ["node-redis's cluster", () => opened(createCluster({ rootNodes: rootNodes() }))],
  ["node-redis 5's cluster", () => opened(createCluster5({ rootNodes: rootNodes() }))],
  [
    "node-redis's sentinels",
    () => opened(createSentinel({ name: 'main', sentinelRootNodes: sentinels() })),
  ],
  ["ioredis's sentinels", () => io({ name: 'main', sentinels: sentinels() })],
  [
    "ioredis's cluster",
    () => {
      const client = new Cluster([{ host, port: servers.cluster.port }]);
      closers.push(() => client.disconnect());
      return client;
    },
  ],
])('%s serves a group, and leaving closes what was opened', async (name, create) => {
  const problems: Problem[] = [];
  const onProblem = (problem: Problem) => problems.push(problem);
  const transports = [await used(redis(await create(), name)), redis(await create(), name)];
  const nodes = await Promise.all(transports.map((transport) => join({ transport, onProblem })));
  expect(await takeTurns(nodes)).toEqual(['x', 'x']);
  await leaveAll(nodes);
  expect(problems).toEqual([]);
  while ((await admin.pubsub('CHANNELS', 'quorate:*')).length > 0) await sleep(10);
});

test.each<[string, () => RedisClient | Promise<RedisClient>]>([
  ["ioredis's keyPrefix", () => io({ keyPrefix: 'staging:' })],
  ["ioredis's db", () => io({ db: 1 })],
  ["ioredis's select", () => ((client) => client.select(2).then(() => client))(io())],
  ["node-redis's keyPrefix", () => plain({ keyPrefix: 'staging:' })],
  ["node-redis's database", () => plain({ database: 1 })],
  ["node-redis's select", () => plain().then((client) => client.select(2).then(() => client))],
])('%s makes a separate group', async (name, create) => {
  const nodes: ClusterNode[] = [];
  for (const client of [await create(), io()]) {
    const node = await join({ transport: await used(redis(client, name)) });
    node.handle('who', () => node.id);
    await until(() => node.leader);
    nodes.push(node);
  }
  await sleep(1200);
  expect(await Promise.all(nodes.map(({ call }) => call('who')))).toEqual(
    nodes.map(({ id }) => id),
  );
  await leaveAll(nodes);
});

describe('when its subscriptions are killed', () => {
  async function afterKill(client: RedisClient) {
    const options = {
      transport: await used(redis(client, `killed ${++names}`)),
      onProblem: ignore,
    };
    const nodes = [await join(options), await join(options)];
    await takeTurns(nodes);
    await admin.client('KILL', 'TYPE', 'pubsub');
    await sleep(200);
    return takeTurns(nodes).finally(() => leaveAll(nodes));
  }

  test('a client that does not resubscribe goes on', async () => {
    expect(await afterKill(io({ autoResubscribe: false }))).toEqual(['x', 'x']);
  });

  test.each<[string, () => RedisClient | Promise<RedisClient>]>([
    ['ioredis', () => io({ retryStrategy: () => null })],
    ['node-redis', () => plain({ socket: { reconnectStrategy: false } })],
  ])('a client of %s that does not reconnect rejects its callers', async (_, create) => {
    await expect(afterKill(await create())).rejects.toThrow('given up reconnecting');
  });
});

test('a client that is closed under a node rejects its callers', async () => {
  const client = io();
  const node = await join({ transport: redis(client, 'closed'), leaseMs: 2000, onProblem: ignore });
  client.disconnect();
  await expect(takeTurns([node])).rejects.toThrow('client has closed');
});

describe('a user with the permissions in the manual', () => {
  const rules = /^~quorate:.*/m.exec(readFileSync('docs/transports.md', 'utf8'))![0].split(' ');
  const login = { username: 'app', password: 'secret' };
  const allow = (given: string[]) =>
    admin.acl('SETUSER', 'app', 'reset', 'on', '>secret', ...given);

  test.each<[string, () => RedisClient | Promise<RedisClient>]>([
    ['ioredis', () => io(login)],
    ['node-redis', () => plain(login)],
  ])('is served through %s', async (name, create) => {
    await allow(rules);
    const options = { transport: await used(redis(await create(), `manual ${name}`)) };
    const nodes = [await join(options), await join(options)];
    expect(await takeTurns(nodes)).toEqual(['x', 'x']);
    await leaveAll(nodes);
  });

  test.each(['+eval', '+hset', '+time', '+info', '+subscribe'])(
    'but without %s is refused, and told what to ask for',
    async (missing) => {
      await allow(rules.filter((rule) => rule !== missing));
      const transport = redis(await plain(login), `without ${missing}`);
      await expect(join({ transport })).rejects.toThrow(rules.join(' '));
    },
  );
});
