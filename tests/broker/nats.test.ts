import { connect, type NatsConnection } from '@nats-io/transport-node';
import { join, type Problem } from 'quorate/cluster';
import { nats } from 'quorate/nats';
import { startNats } from '../../bench/cluster/processes.js';
import { describeTransport, until } from '../cluster/conformance.js';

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
  broker = await startNats('--auth', 'secret');
  connection = await open();
});
afterAll(async () => {
  await connection?.close();
  await broker?.stop();
});

let subjects = 0;
describeTransport('NATS', () => nats(connection, `test.${++subjects}`));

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

test('a connection that is closed under a node is reported, and the node can still leave', async () => {
  const [own, problems] = [await open(), [] as Problem[]];
  const transport = nats(own, 'closed');
  const onProblem = (problem: Problem) => problems.push(problem);
  const node = await join({ id: 'a', members: ['a', 'b'], transport, onProblem });
  await own.close();
  await until(() => problems.length > 0);
  await node.leave();
  expect(problems).toMatchObject([
    { kind: 'transport', message: expect.stringContaining('closed') },
  ]);
});
