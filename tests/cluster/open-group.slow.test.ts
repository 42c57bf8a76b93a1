import { type ClusterNode } from 'quorate/cluster';
import { isRising, pass, useVirtualTime } from './harness.js';
import { Group, LEASE } from './open-harness.js';

useVirtualTime();

test('a thousand nodes each get a lock, and the ten that survive go on', async () => {
  const group = new Group(false);
  const tokens: number[] = [];
  const take = ({ locks }: ClusterNode) =>
    void locks.request('x', ({ token }) => tokens.push(token));
  (await group.grow(1000)).forEach(take);
  await pass(LEASE / 2);
  expect([tokens.length, group.reigns.length]).toEqual([1000, 1]);
  const { leader } = group;
  const survivors = group.nodes.filter((node) => node !== leader).slice(-10);
  for (const node of [...group.nodes]) if (!survivors.includes(node)) group.remove(node, 'kill');
  survivors.forEach(take);
  await pass(4 * LEASE);
  expect([tokens.length, isRising(tokens)]).toEqual([1010, true]);
  expect(group.problems.filter(({ kind }) => kind !== 'long-wait')).toEqual([]);
}, 240_000);
