import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Pool, type PoolClient, type PoolConfig } from 'pg';
import { join, LockLostError, type ClusterNode } from 'quorate/cluster';
import { fence, postgres } from 'quorate/postgres';
import { startPgBouncer, startPostgres } from '../../bench/cluster/servers.js';
import { describeTransport, until, used } from '../cluster/conformance.js';
import { hold } from '../cluster/harness.js';

let server: Awaited<ReturnType<typeof startPostgres>>;
let pool: Pool;
let names = 0;
const pools: Pool[] = [];
const ignore = () => {};
const leaveAll = (nodes: ClusterNode[]) => Promise.all(nodes.map((node) => node.leave()));

function open(config: PoolConfig = {}) {
  const defaults = { host: '127.0.0.1', port: server.port, user: 'postgres', database: 'postgres' };
  const opened = new Pool({ ...defaults, ...config }).on('error', ignore);
  pools.push(opened);
  return opened;
}

beforeAll(async () => {
  server = await startPostgres();
  pool = open();
});
afterAll(async () => {
  await Promise.all(pools.map((each) => each.ending || each.end()));
  await server?.stop();
});

describeTransport('Postgres', () => postgres(pool, `'; \0 節 ${++names}`), { broker: true });

test('nodes that find no table at the same moment all join, and leave no connection', async () => {
  await pool.query('CREATE DATABASE fresh');
  const joining = Array.from({ length: 8 }, () =>
    join({ transport: postgres(open({ database: 'fresh' }), 'x'.repeat(9000)) }),
  );
  await leaveAll(await Promise.all(joining));
  while ((await pool.query(`SELECT FROM pg_stat_activity WHERE datname = 'fresh'`)).rowCount)
    await sleep(20);
});

describe('a holder keeps its lock, and the leader its term', () => {
  const troubles = {
    'when the server kills every connection': () => server.killConnections(),
    'when the server restarts': () => server.stop().then(server.start),
    'when the table is dropped': () => pool.query('DROP TABLE quorate_registers'),
    async 'while its pool is used up, and recycles its connections'(own: Pool) {
      const client = await own.connect();
      await sleep(6000);
      client.release();
    },
  };
  test.each(Object.entries(troubles))('%s', async (name, trouble) => {
    const own = open({ max: 1, maxLifetimeSeconds: 1 });
    const options = {
      transport: await used(postgres(own, name)),
      leaseMs: 5000,
      onProblem: ignore,
    };
    const leader = await join(options);
    await until(() => leader.leader);
    const follower = await join({ ...options, transport: postgres(open(), name) });
    const [holder, { term }] = [hold(follower), leader.status];
    await until(() => holder.lock);
    await trouble(own);
    const rival = hold(leader);
    await sleep(1500);
    expect([holder.lock!.signal.aborted, rival.lock]).toEqual([false, undefined]);
    holder.release();
    await until(() => rival.lock);
    expect(leader.status.term).toBe(term);
    rival.release();
    await leaveAll([leader, follower]);
  });
});

test('a dump that is restored counts as lost data', async () => {
  const transport = await used(postgres(pool, 'restored'));
  const first = await join({ transport });
  await first.locks.request('x', ignore);
  await first.leave();
  await server.tool('pg_dump', '--clean', '--file', 'dump.sql');
  await server.tool('psql', '--single-transaction', '--file', 'dump.sql');
  const node = await join({ transport });
  await until(() => node.status.state === 'blocked');
  expect(node.status.reason).toContain('has lost data');
  await node.leave();
});

test('pools that differ in their search path are separate groups', async () => {
  await pool.query('CREATE SCHEMA staging');
  const staging = open().on('connect', (client) => void client.query('SET search_path = staging'));
  const transports = [await used(postgres(pool, 'app')), await used(postgres(staging, 'app'))];
  const nodes = await Promise.all(transports.map((transport) => join({ transport })));
  for (const node of nodes) node.handle('who', () => node.id);
  await sleep(1500);
  expect(await Promise.all(nodes.map(({ call }) => call('who')))).toEqual(
    nodes.map(({ id }) => id),
  );
  await leaveAll(nodes);
});

test('a role without CREATE is told what to ask for, and that is enough', async () => {
  await pool.query('CREATE ROLE app LOGIN');
  await pool.query('CREATE DATABASE strict');
  const own = open({ user: 'app', database: 'strict' });
  const { message } = await join({ transport: postgres(own, 'jobs') }).catch((error) => error);
  expect(message).toContain('permission denied for schema public');
  await open({ database: 'strict' }).query(message.split('run:')[1].replace('your_role', 'app'));
  const node = await join({ transport: await used(postgres(own, 'jobs')) });
  const client = await own.connect();
  await client.query('BEGIN');
  await node.locks.request('x', (lock) => fence(client, lock));
  expect((await client.query('COMMIT')).command).toBe('COMMIT');
  client.release();
  await node.leave();
});

test('a pool that has ended stops its node, and its callers are told', async () => {
  const own = open();
  const node = await join({ transport: postgres(own, 'ended'), onProblem: ignore });
  const request = node.locks.request('x', ignore);
  await own.end();
  await expect(request).rejects.toThrow('pool has ended');
  expect(node.status.state).toBe('left');
});

test('what is no pool, or reaches no database, is refused', async () => {
  expect(() => postgres(new Client() as never, 'jobs')).toThrow('needs a Pool of pg');
  expect(() => postgres(pool, undefined as never)).toThrow('needs a name');
  const transport = postgres(open({ database: 'none' }), 'jobs');
  await expect(join({ transport })).rejects.toThrow('does not exist');
});

describe('behind PgBouncer', () => {
  async function through(mode: string, work: (pooled: Pool) => Promise<void>) {
    const bouncer = await startPgBouncer(server, mode);
    const pooled = open({ port: bouncer.port });
    await work(pooled).finally(() => pooled.end().then(bouncer.stop));
  }

  test('session mode works', () =>
    through('session', async (pooled) => {
      const node = await join({ transport: await used(postgres(pooled, 'session')) });
      expect(await node.locks.request('x', ({ name }) => name)).toBe('x');
      await node.leave();
    }));

  test('transaction mode is refused by name, but a fence works through it', () =>
    through('transaction', async (pooled) => {
      await expect(join({ transport: postgres(pooled, 'jobs') })).rejects.toThrow(
        'pooler in transaction mode',
      );
      const client = await pooled.connect();
      await client.query('BEGIN');
      await fence(client, { name: 'pooled', token: 2 });
      await expect(fence(client, { name: 'pooled', token: 1 })).rejects.toThrow(LockLostError);
      client.release(true);
    }));
});

describe('fence', () => {
  const clients: PoolClient[] = [];
  afterEach(() => clients.splice(0).forEach((client) => client.release(true)));

  async function begin(from = pool) {
    const client = await from.connect();
    clients.push(client);
    await client.query('BEGIN');
    return client;
  }

  async function passes(lock: Parameters<typeof fence>[1]) {
    const client = await begin();
    const error = await fence(client, lock).catch((thrown) => thrown);
    if (error) expect(error).toBeInstanceOf(LockLostError);
    return (await client.query('COMMIT')).command === 'COMMIT';
  }

  test('refuses a holder that has been overtaken, and its transaction cannot commit', async () => {
    const node = await join({ transport: await used(postgres(pool, 'fenced')) });
    const name = `'\0${'節'.repeat(1000)}`;
    const take = () => node.locks.request(name, (lock) => lock);
    const [stale, fresh] = [await take(), await take()];
    const results = [];
    for (const lock of [stale, fresh, fresh, stale, { ...stale, name: 'other' }])
      results.push(await passes(lock));
    expect(results).toEqual([true, true, true, false, true]);
    await node.leave();
  });

  test('holds a rival off until the transaction ends, and no other name', async () => {
    const [first, second] = [await begin(), await begin()];
    await fence(first, { name: 'held', token: 1 });
    let hasPassed = false;
    const rival = fence(second, { name: 'held', token: 2 }).then(() => (hasPassed = true));
    expect(await passes({ name: 'free', token: 1 })).toBe(true);
    await sleep(200);
    expect(hasPassed).toBe(false);
    await first.query('COMMIT');
    await rival;
  });

  test('lets readers pass in any order, but none from before a writer, nor a writer from before them', async () => {
    const results = [];
    for (const step of ['w1', 'r4', 'r3', 'w2', 'w5', 'r4']) {
      const mode = step[0] === 'r' ? 'shared' : 'exclusive';
      results.push(await passes({ name: 'shared', mode, token: Number(step[1]) }));
    }
    expect(results).toEqual([true, true, true, false, true, false]);
  });

  test('makes its table for a lock of another transport', async () => {
    await pool.query('CREATE DATABASE bare');
    const client = await begin(open({ database: 'bare' }));
    await fence(client, { name: 'x', token: 2 ** 52 });
    const { rows } = await client.query('SELECT name, token FROM quorate_fences');
    expect(rows).toEqual([{ name: 'x', token: String(2 ** 52) }]);
  });

  test('refuses to be called where it would protect nothing', async () => {
    const [client, lock] = [await begin(), { name: 'x', token: 1 }];
    await expect(fence(pool, lock)).rejects.toThrow('not a pool');
    await expect(fence(client, null as never)).rejects.toThrow('name and token');
    await client.query('COMMIT');
    await expect(fence(client, lock)).rejects.toThrow('after BEGIN');
  });
});
