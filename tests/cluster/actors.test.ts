import { fromLeadership, fromLock } from 'quorate/cluster';
import { createActor, createMachine, type AnyActorLogic, type Snapshot } from 'xstate';
import { A_WHILE, Cluster, hold, LEASE, pass, useVirtualTime } from './harness.js';

useVirtualTime();

/** A parent that invokes `src` until it is sent `stop`, and notes what it hears. */
function parentOf(src: AnyActorLogic, snapshot?: Snapshot<unknown>) {
  const heard: string[] = [];
  const machine = createMachine(
    {
      initial: 'active',
      states: {
        active: {
          invoke: { id: 'child', src: 'src', input: { id: 'doc' }, onError: 'failed' },
          on: { stop: 'stopped', '*': { actions: ({ event }) => heard.push(event.type) } },
        },
        stopped: {},
        failed: {},
      },
    },
    { actors: { src } },
  );
  return { actor: createActor(machine, { snapshot }).start(), heard };
}

test('fromLock holds the lock until the state is left', async () => {
  const { b, c } = (await Cluster.of('abc')).nodes;
  const { actor, heard } = parentOf(fromLock(b, 'x'));
  await pass(10);
  const rival = hold(c);
  await pass(A_WHILE);
  expect([heard, rival.lock]).toEqual([['lock.granted'], undefined]);
  actor.send({ type: 'stop' });
  await pass(10);
  expect([heard, rival.lock?.name]).toEqual([['lock.granted'], 'x']);
});

test('leaving the state withdraws a request that still waits', async () => {
  const { b, c } = (await Cluster.of('abc')).nodes;
  hold(c);
  await pass(10);
  const [patient, hasty] = [{}, { ifAvailable: true }].map((how) =>
    parentOf(fromLock(b, 'x', how)),
  );
  await pass(10);
  patient.actor.send({ type: 'stop' });
  const answer = b.locks.query();
  await pass(10);
  expect([patient.heard, hasty.heard, (await answer).pending]).toEqual([
    [],
    ['lock.unavailable'],
    [],
  ]);
});

test.each<[string, (cluster: Cluster) => unknown]>([
  ['its node is cut off', ({ network }) => network.partition(['b'])],
  ['it is stolen', ({ nodes }) => hold(nodes.c, 'x', { steal: true })],
  ['its node leaves', ({ nodes }) => void nodes.b.leave()],
])('the parent hears of the loss when %s', async (_, happen) => {
  const cluster = await Cluster.of('abc');
  const { actor, heard } = parentOf(fromLock(cluster.nodes.b, 'x'));
  await pass(10);
  happen(cluster);
  await pass(A_WHILE);
  expect([heard, actor.getSnapshot().value]).toEqual([['lock.granted', 'lock.lost'], 'active']);
});

test.each([fromLock, fromLeadership])(
  '%p on a node that has left goes to onError',
  async (from) => {
    const { a } = (await Cluster.of('a')).nodes;
    void a.leave();
    const { actor } = parentOf(from(a, 'x'));
    await pass(10);
    expect(actor.getSnapshot().value).toBe('failed');
  },
);

test('a parent that is restored hears that it holds nothing', async () => {
  const { b } = (await Cluster.of('abc')).nodes;
  const first = parentOf(fromLock(b, 'x'));
  await pass(10);
  const snapshot = JSON.parse(JSON.stringify(first.actor.getPersistedSnapshot()));
  first.actor.stop();
  const { heard } = parentOf(fromLock(b, 'x'), snapshot);
  await pass(10);
  expect(heard).toEqual(['lock.lost', 'lock.granted']);
});

test('fromLock takes its name from its input, also when it is restored', async () => {
  const { a, b } = (await Cluster.of('ab')).nodes;
  const src = fromLock<{ id: string }>(b, ({ input }) => input.id);
  const first = parentOf(src);
  const snapshot = JSON.parse(JSON.stringify(first.actor.getPersistedSnapshot()));
  first.actor.stop();
  parentOf(src, snapshot);
  await pass(10);
  const answer = a.locks.query();
  await pass(10);
  expect((await answer).held).toMatchObject([{ name: 'doc', clientId: 'b' }]);
});

test.each(['its parent', 'an ancestor'])('the lock is released when %s fails', async (who) => {
  const { a, b } = (await Cluster.of('ab')).nodes;
  const holder = createMachine({ invoke: { src: fromLock(a, 'x') } });
  const fail = () => {
    throw new Error('broken');
  };
  const src: AnyActorLogic = who === 'its parent' ? fromLock(a, 'x') : holder;
  const actor = createActor(createMachine({ invoke: { src }, on: { edit: { actions: fail } } }));
  actor.subscribe({ error() {} });
  actor.start();
  await pass(10);
  const rival = hold(b);
  await pass(LEASE);
  expect(rival.lock).toBeUndefined();
  actor.send({ type: 'edit' });
  await pass(200);
  expect(rival.lock?.name).toBe('x');
});

test('stopping fromLeadership leaves the other tasks of its node alone', async () => {
  const cluster = await Cluster.of('abc');
  const { actor, heard } = parentOf(fromLeadership(cluster.nodes.a));
  await pass(10);
  actor.send({ type: 'stop' });
  await pass(A_WHILE);
  expect(heard).toEqual(['leadership.granted']);
  expect(cluster.reigns.map(({ id, signal }) => [id, signal.aborted])).toEqual([['a', false]]);
});

test('fromLeadership tells of each term, and the last task of a node hands the lead on', async () => {
  const cluster = await Cluster.of('abc', { tasks: false });
  const [a, b] = [...'ab'].map((id) => parentOf(fromLeadership(cluster.nodes[id])));
  await pass(10);
  a.actor.send({ type: 'stop' });
  await pass(20);
  cluster.network.partition(['b']);
  await pass(A_WHILE);
  expect([a.heard, b.heard]).toEqual([
    ['leadership.granted'],
    ['leadership.granted', 'leadership.lost'],
  ]);
});
