import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kvm } from '@nats-io/kv';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { join, type Problem } from 'quorate/cluster';
import { nats } from 'quorate/nats';
import { freePort, startNats } from '../../bench/cluster/servers.js';
import { describeTransport, until, used } from '../cluster/conformance.js';
import { FIRST_RELEASE } from '../cluster/first-release.js';
import { isRising } from '../cluster/harness.js';

const folder = mkdtempSync(`${tmpdir()}/quorate-nats-`);
let broker: Awaited<ReturnType<typeof startNats>>;
let connection: NatsConnection;
const open = () =>
  connect({
    servers: broker.address,
    token: 'secret',
    reconnectTimeWait: 50,
    maxReconnectAttempts: -1,
  });

beforeAll(async () => {
  broker = await startNats('--auth', 'secret', '--jetstream', '--store_dir', `${folder}/one`);
  connection = await open();
});
afterAll(async () => {
  await connection?.close();
  await broker?.stop();
  rmSync(folder, { recursive: true });
});

let subjects = 0;
describeTransport('NATS', () => nats(connection, `test.${++subjects}`), { broker: true });

test.each(['', 'a b', 'jobs.*', 'jobs.>', 'a..b', 'a\r\nPUB b 0'])(
  'the subject %j is refused',
  (subject) => {
    expect(() => nats(connection, subject)).toThrow('cannot be the subject');
  },
);

test('requests made while the broker restarts are all served, each once', async () => {
  const members = ['a', 'b', 'c'];
  const connections = await Promise.all(members.map(open));
  const nodes = await Promise.all(
    members.map((id, nth) => join({ id, members, transport: nats(connections[nth], 'restart') })),
  );
  await nodes[0].locks.request('x', () => {});
  await broker.stop();
  const tokens: number[] = [];
  const requests = nodes.map(({ locks }) => locks.request('x', ({ token }) => tokens.push(token)));
  await broker.start();
  await Promise.all(requests);
  expect(new Set(tokens).size).toBe(3);
  await Promise.all(nodes.map((node) => node.leave()));
  await Promise.all(connections.map((each) => each.close()));
});

test('a connection that has closed for good stops its node, and its callers are told', async () => {
  const own = await open();
  const node = await join({ transport: nats(own, 'closed'), onProblem() {} });
  const request = expect(node.locks.request('x', () => {})).rejects.toThrow(
    'connection has closed',
  );
  await own.close();
  await request;
  expect(node.status.state).toBe('left');
});

test('a restart of the server counts as lost data, as its store may be an old copy', async () => {
  const transport = await used(nats(connection, 'restored'));
  const first = await join({ transport });
  await first.locks.request('x', () => {});
  await first.leave();
  await broker.stop().then(broker.start);
  const own = await open();
  const node = await join({ transport: nats(own, 'restored') });
  await until(() => node.status.state === 'blocked');
  expect(node.status.reason).toContain('has lost data');
  await node.leave();
  await own.close();
});

test('the key of a first release opens, with higher tokens', async () => {
  await used(nats(connection, 'any'));
  const { text, token } = FIRST_RELEASE.left;
  await connection.request('$KV.quorate.first_002erelease', text);
  const node = await join({ transport: nats(connection, 'first.release') });
  expect(await node.locks.request('x', (lock) => lock.token)).toBeGreaterThan(token);
  await node.leave();
});

test('the permissions in the manual are enough', async () => {
  const [, json] = /```json\n([^`]*)```/.exec(readFileSync('docs/transports.md', 'utf8'))!;
  const users = [{ user: 'app', password: 'secret', permissions: JSON.parse(json) }];
  const config = { jetstream: { store_dir: `${folder}/manual` }, authorization: { users } };
  writeFileSync(`${folder}/manual.conf`, JSON.stringify(config, null, 2));
  const server = await startNats('--config', `${folder}/manual.conf`);
  const own = await connect({ servers: server.address, user: 'app', pass: 'secret' });
  const problems: Problem[] = [];
  const options = {
    transport: await used(nats(own, 'jobs')),
    onProblem: problems.push.bind(problems),
  };
  const nodes = [await join(options), await join(options)];
  const names = await Promise.all(nodes.map(({ locks }) => locks.request('x', ({ name }) => name)));
  await Promise.all(nodes.map((node) => node.leave()));
  expect([names, problems]).toEqual([['x', 'x'], []]);
  await own.close();
  await server.stop();
});

describe('a cluster of servers', () => {
  const servers: (typeof broker)[] = [];
  let connections: NatsConnection[] = [];

  beforeAll(async () => {
    const routes = [];
    for (let nth = 0; nth < 3; nth++) routes.push(`nats://127.0.0.1:${await freePort()}`);
    for (const [nth, route] of routes.entries()) {
      const cluster = ['--cluster_name', 'test', '--cluster', route, '--routes', routes.join()];
      servers.push(await startNats('-js', '-sd', `${folder}/s${nth}`, '-n', `s${nth}`, ...cluster));
    }
    connections = await Promise.all(servers.map(({ address }) => connect({ servers: address })));
  });
  afterAll(async () => {
    await Promise.all(connections.map((each) => each.close()));
    await Promise.all(servers.map((each) => each.stop()));
  });

  /** The servers must first elect a leader of their own. */
  const createBucket = (replicas: number) =>
    new Kvm(connections[0]).create('quorate', { replicas }).catch(async () => {
      await sleep(200);
      return createBucket(replicas);
    });

  test('with one replica serves the nodes of every server', async () => {
    const bucket = await createBucket(1);
    const options = { leaseMs: 1000, onProblem() {} };
    const nodes = await Promise.all(
      connections.map((each) => join({ transport: nats(each, 'one'), ...options })),
    );
    const tokens = [];
    for (const node of nodes) {
      tokens.push(await node.locks.request('x', ({ token }) => token));
      await node.leave();
    }
    expect(isRising(tokens)).toBe(true);
    await bucket.destroy();
  });

  test('with three is refused on a version whose compare-and-set is not atomic', async () => {
    await createBucket(3);
    const [own] = connections;
    own.info!.version = '2.10.9';
    await expect(join({ transport: nats(own, 'three') })).rejects.toThrow('has 3 replicas');
    own.info!.version = '2.10.19';
    await (await join({ transport: nats(own, 'three') })).leave();
  });
});

describe('a server with a small max_payload and permissions', () => {
  let strict: typeof broker;
  let limited: NatsConnection;
  let noEcho: NatsConnection;

  beforeAll(async () => {
    const permissions = { publish: { deny: ['denied.>'] }, subscribe: { deny: ['deaf.>'] } };
    const users = [{ user: 'app', password: 'secret', permissions }];
    const config = {
      max_payload: 2048,
      jetstream: { store_dir: `${folder}/two` },
      authorization: { users },
    };
    writeFileSync(`${folder}/nats.conf`, JSON.stringify(config, null, 2));
    strict = await startNats('--config', `${folder}/nats.conf`);
    const options = { servers: strict.address, user: 'app', pass: 'secret' };
    [limited, noEcho] = [await connect(options), await connect({ ...options, noEcho: true })];
  });
  afterAll(async () => {
    await Promise.all([limited?.close(), noEcho?.close()]);
    await strict?.stop();
  });

  describeTransport('NATS with 2 kB payloads', () => nats(limited, `test.${++subjects}`), {
    broker: true,
  });
  describeTransport('NATS with noEcho', () => nats(noEcho, `test.${++subjects}`), { broker: true });

  test('grants many locks with long names in another script', async () => {
    const [members, transport] = [['a', 'b'], nats(limited, 'long')];
    const nodes = await Promise.all(members.map((id) => join({ id, members, transport })));
    const names = Array.from({ length: 100 }, (_, nth) => '節'.repeat(1000) + nth);
    const requests = nodes.flatMap(({ locks }) =>
      names.map((name) => locks.request(name, (lock) => lock.name)),
    );
    expect(await Promise.all(requests)).toEqual([...names, ...names]);
    await Promise.all(nodes.map((node) => node.leave()));
  });

  test.each([
    ['denied', 'Permissions Violation for Publish to "denied.'],
    ['deaf', 'Permissions Violation for Subscription to "deaf.'],
  ])('reports what it refuses on the subject %s', async (subject, text) => {
    const problems: Problem[] = [];
    const onProblem = (problem: Problem) => problems.push(problem);
    const transport = nats(limited, subject);
    const node = await join({ id: 'a', members: ['a', 'b'], transport, onProblem });
    await until(() => problems.length > 0);
    await node.leave();
    expect(problems[0]).toMatchObject({
      kind: 'transport',
      message: expect.stringContaining(text),
    });
  });
});

test("the bucket is asked for before it is read, and one of the user's own stays as it is", async () => {
  const server = await startNats('--jetstream', '--store_dir', `${folder}/own`);
  const own = await connect({ servers: server.address });
  const api = async (what: string, body = {}) =>
    (await own.request(`$JS.API.STREAM.${what}.KV_quorate`, JSON.stringify(body))).json();
  await api('CREATE', { name: 'KV_quorate', subjects: ['$KV.quorate.>'], max_msgs_per_subject: 5 });
  const requests: string[] = [];
  own.subscribe('$JS.API.>', { callback: (_, { subject }) => void requests.push(subject) });
  const node = await join({ transport: await used(nats(own, 'own')) });
  await node.locks.request('x', () => {});
  await node.leave();
  // A read that comes while another node creates the bucket crashes nats-server 2.9.
  expect(requests.slice(0, 2).map((subject) => subject.split('.')[3])).toEqual(['CREATE', 'INFO']);
  expect((await api('INFO')).config.max_msgs_per_subject).toBe(5);
  await own.close();
  await server.stop();
});

test('a server without JetStream is named as the cause', async () => {
  const plain = await startNats();
  const own = await connect({ servers: plain.address });
  await expect(join({ transport: nats(own, 'plain') })).rejects.toThrow('needs JetStream');
  await own.close();
  await plain.stop();
});
