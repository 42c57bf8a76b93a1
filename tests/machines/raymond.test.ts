import fc from 'fast-check';
import { simulate } from 'quorate';
import { raymond } from 'quorate/machines';
import { bare } from './bare.js';
import { anyNetwork, SEEDED, upTo } from './rings.js';

const processOf = (id: number, more = {}) => bare(raymond, id, upTo(7), more);

describe('the rules of Raymond’s tree', () => {
  test('the root has the token, so it enters without a message', () => {
    const p1 = processOf(1);
    expect([p1.give('acquire'), p1.state]).toEqual([[], 'held']);
  });

  test('a restarted root makes no second token', () => {
    expect(processOf(1, { restarted: true }).give('acquire')).toEqual([{ type: 'REQUEST', to: 2 }]);
  });

  test('a process asks its holder once for all who wait behind it', () => {
    const p2 = processOf(2);
    expect(p2.give('REQUEST', { from: 4 })).toEqual([{ type: 'REQUEST', to: 1 }]);
    expect([...p2.give('REQUEST', { from: 5 }), ...p2.give('acquire')]).toEqual([]);
  });

  test('the token goes to the head of the queue, and a request follows it if others wait', () => {
    const p2 = processOf(2);
    p2.give('REQUEST', { from: 4 });
    p2.give('acquire');
    expect(p2.give('TOKEN', { from: 1 })).toEqual([
      { type: 'TOKEN', to: 4 },
      { type: 'REQUEST', to: 4 },
    ]);
    p2.give('TOKEN', { from: 4 });
    expect(p2.state).toBe('held');
  });

  test('a request waits for the holder to leave', () => {
    const p1 = processOf(1);
    p1.give('acquire');
    expect(p1.give('REQUEST', { from: 3 })).toEqual([]);
    expect(p1.give('release')).toEqual([{ type: 'TOKEN', to: 3 }]);
  });
});

test('a lone request costs two messages per edge to the token', () => {
  const cost = (id: number) => simulate(raymond, { nodes: 15, start: [id] }).messages.total;
  expect([1, 3, 7, 15].map(cost)).toEqual([0, 2, 4, 6]);
});

test('every request is served, in any order of delivery, within twice the diameter', () => {
  fc.assert(
    fc.property(anyNetwork(1, 15), fc.boolean(), (network, reorder) => {
      const result = simulate(raymond, {
        ...network,
        requests: 3,
        jitter: 50,
        faults: { reorder },
      });
      const n = network.nodes.length;
      expect([result.verdict, result.entries.length]).toEqual(['holds', 3 * n]);
      expect(result.messagesPerEntry).toBeLessThanOrEqual(4 * Math.floor(Math.log2(n)));
    }),
    SEEDED,
  );
});
