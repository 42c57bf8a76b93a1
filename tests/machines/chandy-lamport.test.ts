import fc from 'fast-check';
import { createSystem } from 'quorate';
import { chandyLamport } from 'quorate/machines';
import { bare } from './bare.js';
import { anyNetwork, SEEDED } from './rings.js';

const branch = () => bare(chandyLamport, 1, [1, 2, 3]);
const MARKERS = [2, 3].map((to) => ({ type: 'MARKER', to }));

describe('the rules of Chandy-Lamport', () => {
  test('a branch pays only what it has', () => {
    const p1 = branch();
    expect(p1.give('transfer', { to: 2, amount: 60 })).toEqual([
      { type: 'MONEY', amount: 60, to: 2 },
    ]);
    expect(p1.give('transfer', { to: 2, amount: 60 })).toEqual([]);
  });

  test('an initiator records its balance and marks every channel, once', () => {
    const p1 = branch();
    p1.give('MONEY', { from: 2, amount: 5 });
    expect(p1.give('snapshot')).toEqual(MARKERS);
    expect([p1.give('snapshot'), p1.context.recorded]).toEqual([[], 105]);
  });

  test('the first marker does the same, and its channel is empty', () => {
    const p1 = branch();
    expect(p1.give('MARKER', { from: 2 })).toEqual(MARKERS);
    expect(p1.context.open).toEqual([3]);
  });

  test('money ahead of a channel’s marker is recorded, and money behind it is not', () => {
    const p1 = branch();
    p1.give('MARKER', { from: 2 });
    p1.give('MONEY', { from: 2, amount: 1 });
    p1.give('MONEY', { from: 3, amount: 20 });
    p1.give('MARKER', { from: 3 });
    expect([p1.state, p1.context.recorded, p1.context.balance]).toEqual(['recorded', 120, 121]);
  });
});

test('a snapshot of a busy bank adds up, with one marker per channel', () => {
  fc.assert(
    fc.property(anyNetwork(2), (network) => {
      const n = network.nodes.length;
      const system = createSystem(chandyLamport, { ...network, requests: 6, jitter: 15 });
      const { verdict, messages } = system.run();
      const shares = system.world().processes.map(({ context }) => Number(context.recorded));
      expect([verdict, messages.byType.MARKER]).toEqual(['holds', n * (n - 1)]);
      expect(shares.reduce((a, b) => a + b)).toBe(100 * n);
    }),
    SEEDED,
  );
});
