/** No caller waits in silence, and no task waits for a leader that will never run it. */
import { hostname } from 'node:os';
import { join, memory, type ClusterNode, type Inbox, type Transport } from 'quorate/cluster';
import { ricartAgrawala } from 'quorate/machines';
import { A_WHILE, Cluster, hold, pass, useVirtualTime } from './harness.js';
import { A_MOMENT, Group, LEASE } from './open-harness.js';

useVirtualTime();

const LONG = 3 * LEASE;
const messagesOf = ({ problems }: Group | Cluster) =>
  problems.filter(({ kind }) => kind === 'long-wait').map(({ message }) => message);

async function named(...ids: string[]) {
  const group = new Group(false);
  for (const id of ids) await group.grow(1, { id });
  return group;
}

describe('a caller that waits long is told, once,', () => {
  test('who holds the lock', async () => {
    const group = await named('a', 'b');
    hold(group.nodes[0]);
    await pass(A_MOMENT);
    hold(group.nodes[1]);
    await pass(LEASE);
    expect(group.problems).toEqual([]);
    await pass(10 * LEASE);
    expect(messagesOf(group)).toEqual([
      expect.stringMatching(
        /^A request for the lock "x" has waited .* 16 s. It is held by "a" since 2027-/,
      ),
    ]);
  });

  test('that its own node does', async () => {
    const group = await named('a');
    const [{ locks }] = group.nodes;
    void locks.request('x', () => locks.request('x', () => {}));
    await pass(LONG);
    expect(messagesOf(group)).toEqual([expect.stringContaining('awaits its own lock')]);
  });

  test('who waits for whom, if two take two locks in opposite orders', async () => {
    const group = await named('a', 'b');
    for (const names of [[...'xy'], [...'yx']]) {
      for (const [nth, node] of group.nodes.entries()) hold(node, names[nth]);
      await pass(A_MOMENT);
    }
    await pass(LONG);
    expect(messagesOf(group).sort()).toEqual([
      expect.stringMatching(/"x".* held by "a".* "a" waits for "y", which is held by "b"\.$/),
      expect.stringMatching(/"y".* held by "b".* "b" waits for "x", which is held by "a"\.$/),
    ]);
  });

  test('that there is no majority, whatever it has asked for', async () => {
    const cluster = new Cluster([...'abc']);
    const node = await cluster.start('a');
    hold(node);
    void node.call('greet');
    void node.locks.query();
    await pass(8000);
    expect(
      messagesOf(cluster).map((text) => text.replace(/ has waited.*A majority.*/, '')),
    ).toEqual(['A request for the lock "x"', 'The call "greet"', 'locks.query']);
  });
});

test('when its transport has ended for good, a node stops and rejects its callers', async () => {
  const network = memory();
  const inboxes: Inbox[] = [];
  const transport: Transport = {
    connect: (id, inbox) => (inboxes.push(inbox), network.connect(id, inbox)),
  };
  const kinds: string[] = [];
  const node = await join({ transport, onProblem: ({ kind }) => kinds.push(kind) });
  const [holder, waiter] = [hold(node), hold(node)];
  await pass(A_MOMENT);
  for (const inbox of inboxes) inbox.end?.(new Error('the client is closed'));
  await pass(A_MOMENT);
  expect([node.status.state, holder.lock!.signal.aborted, kinds]).toEqual([
    'left',
    true,
    ['transport'],
  ]);
  expect(String(waiter.error)).toMatch(/has stopped: the client is closed/);
});

test('with another mutex, ifAvailable says "taken" only if every member is there', async () => {
  const cluster = await Cluster.of('ab', { algorithm: ricartAgrawala });
  const holder = hold(cluster.nodes.b);
  await pass(10);
  const first = hold(cluster.nodes.a, 'x', { ifAvailable: true });
  await pass(A_WHILE);
  holder.release();
  cluster.crash('b');
  await pass(A_WHILE);
  const second = hold(cluster.nodes.a, 'y', { ifAvailable: true });
  await pass(A_WHILE);
  expect([first.lock, String(second.error)]).toEqual([
    null,
    expect.stringContaining('no word from "b"'),
  ]);
});

test('an own mutex that declares deadlines gives locks as any other', async () => {
  const { nodes } = await Cluster.of('ab', { algorithm: { ...ricartAgrawala, deadlines: [] } });
  const holder = hold(nodes.a);
  await pass(10);
  expect(holder.lock?.token).toBeGreaterThan(0);
});

describe.each(['open', 'fixed'])('in a group that is %s', (kind) => {
  const ids = [...'abcdef'];

  async function idleGroup() {
    const [transport, members] = [memory(), kind === 'fixed' ? ids : undefined];
    const nodes: ClusterNode[] = [];
    for (const id of ids) nodes.push(await join({ id, members, transport }));
    await pass(1000);
    const leader = nodes.find(({ id }) => id === nodes[0].leader)!;
    const terms = new Set<number | undefined>();
    leader.subscribe(({ term }) => term && terms.add(term));
    return { leader, terms, others: nodes.filter((node) => node !== leader).reverse() };
  }

  test('a leader without a task makes way in one election, and locks stay held', async () => {
    const { leader, terms, others } = await idleGroup();
    const holder = hold(leader);
    await pass(A_MOMENT);
    terms.clear();
    let runs = 0;
    others[0].whileLeader(() => runs++);
    await pass(A_MOMENT);
    expect([runs, leader.leader]).toEqual([1, others[0].id]);
    await pass(2 * LEASE);
    expect([runs, terms.size, holder.lock!.signal.aborted]).toEqual([1, 1, false]);
  });

  test('so does one whose task is stopped, and one with a task stays', async () => {
    const { leader, others } = await idleGroup();
    const stop = leader.whileLeader(() => {});
    others[0].whileLeader(() => {});
    await pass(LEASE);
    expect(leader.leader).toBe(leader.id);
    stop();
    await pass(LEASE / 4);
    expect(leader.leader).toBe(others[0].id);
  });

  test('the only node with a task that resigns gets the lead back after a lease', async () => {
    const { leader } = await idleGroup();
    leader.whileLeader(() => {});
    leader.resign();
    await pass(LEASE - A_MOMENT);
    expect([undefined, leader.id]).not.toContain(leader.leader);
    await pass(2 * A_MOMENT);
    expect(leader.leader).toBe(leader.id);
  });
});

test('query tells each token and since when, also after a change of leader', async () => {
  const group = await named('a', 'b', 'c');
  const [a, b, c] = group.nodes;
  const askedAt = Date.now();
  const holder = hold(b);
  await pass(5000);
  for (const change of [() => {}, a.resign]) {
    change();
    await pass(1000);
    const [{ held }] = await Promise.all([c.locks.query(), pass(A_MOMENT)]);
    expect(held).toMatchObject([{ clientId: 'b', token: holder.lock!.token }]);
    expect(held[0].since - askedAt).toBeLessThan(20);
  }
});

test('the default id names the host and the process, and tells its nodes apart', async () => {
  const ids = (await new Group(true).grow(2)).map(({ id }) => id);
  for (const id of ids) expect(id).toContain(`${hostname()}:${process.pid}:`);
  expect(ids[0]).not.toBe(ids[1]);
});
