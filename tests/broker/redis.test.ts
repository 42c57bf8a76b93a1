import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { join } from 'quorate/cluster';
import { redis } from 'quorate/redis';
import { createClient } from 'redis';
import { startRedis } from '../../bench/cluster/processes.js';
import { describeTransport } from '../cluster/conformance.js';
import { isRising } from '../cluster/harness.js';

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

  describeTransport('Redis', () => redis(client, `any text: ${++names} *`));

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

test('what is no open client is refused with the fix', async () => {
  expect(() => redis('redis://127.0.0.1' as never, 'jobs')).toThrow('needs a client of ioredis');
  const transport = redis(createClient({ url: `redis://${server.address}` }), 'jobs');
  await expect(join({ id: 'a', members: ['a'], transport })).rejects.toThrow('client.connect()');
});
