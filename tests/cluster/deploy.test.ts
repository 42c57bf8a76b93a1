import { jest } from '@jest/globals';
import { useSelector } from '@xstate/react';
import { defineAlgorithm, protocol } from 'quorate';
import { deploy, memory, QuorateError, type DeployOptions, type Problem } from 'quorate/cluster';
import { raft, ricartAgrawala } from 'quorate/machines';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { emit, waitFor } from 'xstate';
import { pass, sleep, tapped, unruly, useVirtualTime } from './harness.js';

useVirtualTime();

type Messages = { type: 'ADD'; note: string } | { type: 'TOTAL'; total: number; note: string };

const client = protocol<{
  messages: Messages;
  events: { type: 'add'; note?: string };
  context: { greeting: string };
}>()
  .upon('add', {
    actions: {
      ask: ({ context, event, send }) =>
        send(context.roles.counter[0], { type: 'ADD', note: event.note ?? context.greeting }),
    },
  })
  .createMachine({
    id: 'client',
    context: ({ roles, greeting = '' }) => ({ roles, greeting }),
    on: {
      add: { actions: 'ask' },
      TOTAL: { actions: emit(({ event: { total, note } }) => ({ type: 'added', total, note })) },
    },
  });

const counter = protocol<{ messages: Messages; context: { total: number; restarted: boolean } }>()
  .upon('ADD', {
    actions: {
      add({ context, event, send }) {
        if (event.note === 'throw') throw new Error('told to');
        send(event.from, { type: 'TOTAL', total: ++context.total, note: event.note });
      },
    },
  })
  .createMachine({
    id: 'counter',
    context: ({ stored, restarted }) => ({ total: 0, restarted, ...stored }),
    on: { ADD: { actions: ['add', emit(({ context }) => ({ type: 'rose', to: context.total }))] } },
  });

const counting = defineAlgorithm({
  name: 'counting',
  family: { name: 'counting', request: 'add' },
  roles: { counter: { machine: counter, count: 1 }, client: { machine: client, count: 1 } },
  durable: ['total'],
});

const members = { client: ['b', 'a'], counter: ['z'] };

function slowStorage(delayMs = 20) {
  const storage = {
    text: undefined as string | undefined,
    load: () => storage.text,
    save: (text: string) => sleep(delayMs).then(() => (storage.text = text)),
    total: () => JSON.parse(storage.text!).total,
  };
  return storage;
}

async function startAll(options: Partial<DeployOptions>, forCounter: Partial<DeployOptions> = {}) {
  const problems: Problem[] = [];
  const shared = { members, transport: memory(), onProblem: (p) => problems.push(p), ...options };
  const start = (id: string, more = {}) => deploy(counting, { id, ...shared, ...more });
  const [a, b, z] = [
    await start('a', { input: { greeting: 'hello' } }),
    await start('b'),
    await start('z', forCounter),
  ];
  const outputs = [];
  a.on('added', (output) => outputs.push(output));
  return { a, b, z, start, outputs, problems };
}

test('runs each role, numbered role by role, over a network that loses and reorders', async () => {
  const transport = unruly(1, { loss: 0.2 })(memory());
  const { a, b, z, outputs } = await startAll({ transport });
  const all = [];
  b.on('*', ({ type }) => all.push(type));
  b.on('*', () => all.push('unsubscribed')).unsubscribe();
  for (const actor of [a, a, b]) actor.send({ type: 'add' });
  await pass(3000);
  expect([a.members, a.getSnapshot().context.id]).toEqual([['z', 'a', 'b'], 2]);
  expect(outputs).toMatchObject([{ note: 'hello' }, { note: 'hello' }]);
  expect([all, z.getSnapshot().context.total]).toEqual([['added'], 3]);
  await Promise.all([a.stop(), b.stop(), z[Symbol.asyncDispose](), pass(100)]);
  expect([jest.getTimerCount(), a.getSnapshot().status]).toEqual([0, 'stopped']);
});

test('saves before a message or an output goes out, and answers under a steady load', async () => {
  const storage = slowStorage();
  const early: number[] = [];
  const transport = tapped((frame) => {
    for (const [, total] of frame.matchAll(/"total":(\d+)/g)) {
      if (Number(total) > storage.total()) early.push(Number(total));
    }
    return frame;
  })(memory());
  const { a, z, outputs } = await startAll({ transport }, { storage });
  z.on('rose', ({ to }) => Number(to) > storage.total() && early.push(Number(to)));
  await pass(200);
  for (let nth = 0; nth < 100; nth++) {
    a.send({ type: 'add' });
    await pass(5);
  }
  expect(outputs.length).toBeGreaterThan(85);
  await pass(100);
  expect([early, outputs.length]).toEqual([[], 100]);
});

describe('a process that starts again', () => {
  async function afterOneAddition(storage?: DeployOptions['storage']) {
    const system = await startAll({}, { storage });
    system.a.send({ type: 'add' });
    await pass(500);
    await system.z.stop();
    return system;
  }

  test('goes on from what it stored', async () => {
    const storage = slowStorage();
    const { a, start, outputs } = await afterOneAddition(storage);
    const z = await start('z', { storage });
    await pass(500);
    a.send({ type: 'add' });
    await pass(500);
    expect(outputs.map(({ total }) => total)).toEqual([1, 2]);
    expect(z.getSnapshot().context.restarted).toBe(true);
  });

  test('stops if it has lost its durable keys, unless it is told to go on', async () => {
    const { start } = await afterOneAddition();
    const forgetful = await start('z');
    await pass(500);
    expect(String(forgetful.getSnapshot().error)).toContain('safe only if it remembers total');
    const told = await start('z', { restarted: true });
    await pass(500);
    expect(told.getSnapshot()).toMatchObject({ status: 'active', context: { total: 0 } });
  });
});

test('a save that fails lets nothing out, and ends the actor with the cause', async () => {
  const save = (text: string) => text.includes('1') && Promise.reject(new Error('disk full'));
  const { a, z, outputs } = await startAll({}, { storage: { load: () => undefined, save } });
  const error = jest.fn();
  z.subscribe({ error });
  a.send({ type: 'add' });
  await pass(2000);
  expect([outputs, String(error.mock.calls[0])]).toEqual([
    [],
    expect.stringContaining('disk full'),
  ]);
});

test('a chart that throws ends its actor, and a listener that throws does not', async () => {
  const { a, z, outputs, problems } = await startAll({});
  a.on('added', () => JSON.parse(''));
  for (const note of ['one', 'two', 'throw']) {
    a.send({ type: 'add', note });
    await pass(200);
  }
  expect([outputs.length, problems.map(({ kind }) => kind)]).toEqual([2, ['callback', 'failure']]);
  expect([a, z].map((actor) => actor.getSnapshot().status)).toEqual(['active', 'error']);
});

test('carries a message that is longer than a frame', async () => {
  const { a, outputs } = await startAll({ transport: unruly(2, { loss: 0.1 })(memory()) });
  const note = '"節😀\\'.repeat(100_000);
  a.send({ type: 'add', note });
  await pass(10_000);
  expect(outputs[0].note === note).toBe(true);
});

test("a mutex is one chart, which XState's waitFor and useSelector accept", async () => {
  const [transport, members] = [memory(), ['a', 'b']];
  const [a] = await Promise.all(
    members.map((id) => deploy(ricartAgrawala, { id, members, transport })),
  );
  const State = () => useSelector(a, ({ value }) => String(value));
  expect(renderToString(createElement(State))).toBe('idle');
  a.send({ type: 'acquire' });
  await Promise.all([waitFor(a as never, (snapshot) => snapshot.hasTag('held')), pass(200)]);
  expect(renderToString(createElement(State))).toBe('held');
  const [snapshot, listener] = [a.getSnapshot(), jest.fn()];
  a.subscribe(listener);
  await pass(2000);
  expect([a.getSnapshot() === snapshot, listener.mock.calls]).toEqual([true, []]);
});

test.each<[object, string]>([
  [{ members: ['a'] }, 'has roles. Give members as { counter: […], client: […] }'],
  [{ members: { ...members, clint: [] } }, 'has no role "clint"'],
  [{ members: { client: ['a'] } }, 'the role "counter" has no member'],
  [{ members: { client: ['a'], counter: ['a'] } }, '"a" is listed twice'],
  [{ members: { client: 'a', counter: ['z'] } }, 'members.client must be a list'],
  [{ id: 'q' }, '"q" is not among the members'],
  [{ algorithm: counting }, 'deploy has no option "algorithm"'],
  [{ id: 'z', storage: { load: () => '{}', save() {} } }, '"total" is missing or damaged'],
])('deploy refuses case %#', async (change, message) => {
  const deploying = deploy(counting, { id: 'a', members, ...change });
  await expect(deploying).rejects.toThrow(message);
  await expect(deploying).rejects.toBeInstanceOf(QuorateError);
});

test('send refuses what the role does not take', async () => {
  const { a, z } = await startAll({});
  expect(() => a.send({ type: 'ad' })).toThrow('Did you mean "add"?');
  expect(() => z.send({ type: 'add' })).toThrow('The role "counter" of "counting" has no event');
  expect(() => a.send('add' as never)).toThrow('send takes an event');
  expect(() => a.send({ type: 'add', note: 1n as never })).toThrow('is not JSON');
});

test('starts a role whose timer re-enters its first state after a delay from the context', async () => {
  const machine = protocol<{ messages: never; context: { every: number } }>()
    .define({ delays: { every: ({ context }) => context.every } })
    .createMachine({
      id: 'poller',
      context: () => ({ every: 100 }),
      initial: 'up',
      states: {
        up: { entry: emit({ type: 'polled' }), after: { every: { target: 'up', reenter: true } } },
      },
    });
  const roles = { poller: { machine, count: 1 } };
  const polling = defineAlgorithm({
    name: 'polling',
    family: { name: 'f' },
    roles,
    durable: ['every'],
  });
  const actor = await deploy(polling, { id: 'a', members: { poller: ['a'] }, transport: memory() });
  let polls = 0;
  actor.on('polled', () => polls++);
  await pass(1000);
  expect(polls).toBeGreaterThan(5);
});

describe('Raft with large commands', () => {
  const command = 'x'.repeat(100_000);

  function servers() {
    const [transport, problems] = [memory(), [] as Problem[]];
    const start = async (id: string) => {
      const onProblem = (problem: Problem) => problem.kind === 'failure' && problems.push(problem);
      return deploy(raft, { id, members: [...'abc'], transport, onProblem });
    };
    return { start, problems };
  }

  test('commits a burst that no message could hold, and a late follower catches up', async () => {
    const { start, problems } = servers();
    const [a, b] = [await start('a'), await start('b')];
    for (let count = 0; count < 48; count++) b.send({ type: 'submit', command });
    await pass(10_000);
    const c = await start('c');
    await pass(3000);
    const commits = [a, b, c].map((server) => server.getSnapshot().context.commit);
    expect([commits, problems]).toEqual([[48, 48, 48], []]);
  });

  test('send refuses a command that fits no message, and the server lives on', async () => {
    const a = await servers().start('a');
    expect(() => a.send({ type: 'submit', command: command.repeat(50) })).toThrow(/fit a message/);
    await pass(1000);
    expect(a.getSnapshot().status).toBe('active');
  });
});
