/** On a broker, which tells nobody of a death, and on default settings. */
import fc from 'fast-check';
import { join, LockLostError, memory, type Transport } from 'quorate/cluster';
import { hold, pass, useVirtualTime } from './harness.js';
import { A_MOMENT, Group, LEASE } from './open-harness.js';

useVirtualTime();

async function contended(options = {}) {
  const group = new Group(false);
  await group.grow(1);
  const [owner, rival] = await group.grow(2, options);
  const holder = hold(owner);
  await pass(A_MOMENT);
  return { group, owner, rival, holder, waiter: hold(rival) };
}

test('a holder keeps its lock and its token, whenever the leader is killed', async () => {
  const moments = fc.asyncProperty(fc.nat(1100), fc.boolean(), async (afterMs, lead) => {
    const { group, rival, holder, waiter } = await contended({ lead });
    await pass(afterMs);
    group.remove(group.leader, 'kill');
    const other = hold(rival, 'y');
    await pass(1.5 * LEASE);
    expect(other.lock?.name).toBe('y');
    await pass(LEASE);
    const [{ held }] = await Promise.all([rival.locks.query(), pass(A_MOMENT)]);
    expect(held).toContainEqual(expect.objectContaining({ name: 'x', token: holder.lock!.token }));
    expect([holder.lock!.signal.aborted, waiter.lock]).toEqual([false, undefined]);
    holder.release();
    await pass(A_MOMENT);
    expect([holder.error, waiter.lock!.token > holder.lock!.token]).toEqual([undefined, true]);
    for (const node of [...group.nodes]) group.remove(node, 'kill');
  });
  await fc.assert(moments, { seed: 1, numRuns: 8 });
});

test.each([0, 1000, 3000, 5000, 7000, 10_000])(
  'a lock that is released %i ms after that death reaches the next in line whole',
  async (afterMs) => {
    const { group, holder, waiter } = await contended();
    await pass(A_MOMENT);
    group.remove(group.leader, 'kill');
    await pass(afterMs);
    holder.release();
    await pass(2 * LEASE);
    expect([holder.error, waiter.lock?.signal.aborted]).toEqual([undefined, false]);
  },
);

test('a holder that cannot reach the register either gives up before a rival enters', async () => {
  const { group, owner, holder, waiter } = await contended();
  group.remove(group.leader, 'kill');
  await pass(LEASE);
  group.network.partition([owner.id]);
  await pass(LEASE);
  expect([holder.lock!.signal.aborted, waiter.lock]).toEqual([true, undefined]);
  await pass(LEASE);
  holder.release();
  await pass(A_MOMENT);
  expect([waiter.lock?.name, holder.error]).toEqual(['x', expect.any(LockLostError)]);
});

test('a holder that reaches the register but not a live leader gives up before a rival enters', async () => {
  const network = memory();
  let isCut = false;
  const transport: Transport = {
    async connect(id, inbox, name) {
      const inner = await network.connect(id, inbox, name);
      const send = (to: string, frame: string) => (isCut && name === 'b') || inner.send(to, frame);
      return { ...inner, send };
    },
  };
  const nodes = [];
  for (const id of 'abc') {
    nodes.push(await join({ id, transport, onProblem() {} }));
    await pass(A_MOMENT);
  }
  const holder = hold(nodes[1]);
  await pass(A_MOMENT);
  const entered = nodes[2].locks.request('x', () => holder.lock!.signal.aborted);
  isCut = true;
  await pass(2 * LEASE);
  expect(await entered).toBe(true);
});
