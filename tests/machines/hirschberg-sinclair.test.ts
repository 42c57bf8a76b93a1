import fc from 'fast-check';
import { check, compare, simulate } from 'quorate';
import { changRoberts, hirschbergSinclair } from 'quorate/machines';
import { patched } from '../check/election-cases.js';
import { bare } from './bare.js';
import { anyElection, everyRing, SEEDED } from './rings.js';

const bound = (n: number) => 8 * n * (1 + Math.ceil(Math.log2(n)));
const p2 = () => bare(hirschbergSinclair, 2, [3, 2, 4, 1]);
const probes = (distance: number) => [
  { type: 'PROBE', id: 2, distance, hops: distance, way: 'forward', to: 4 },
  { type: 'PROBE', id: 2, distance, hops: distance, way: 'back', to: 3 },
];

test('a candidate doubles its distance once both probes are back, and not for one twice', () => {
  const process = p2();
  expect(process.give('elect')).toEqual(probes(1));
  const reply = { id: 2, distance: 1, way: 'back', from: 4 };
  expect([...process.give('REPLY', reply), ...process.give('REPLY', reply)]).toEqual([]);
  expect(process.give('REPLY', { ...reply, way: 'forward', from: 3 })).toEqual(probes(2));
});

test('a higher probe goes on, and turns round at its last hop', () => {
  const probe = { id: 3, distance: 2, way: 'forward' };
  expect(p2().give('PROBE', { ...probe, hops: 2 })).toEqual([
    { type: 'PROBE', ...probe, hops: 1, to: 4 },
  ]);
  expect(p2().give('PROBE', { ...probe, hops: 1 })).toEqual([
    { type: 'REPLY', ...probe, way: 'back', to: 3 },
  ]);
});

test('a lower probe stops, and wakes a sleeping process', () => {
  expect(p2().give('PROBE', { id: 1, distance: 2, hops: 1, way: 'back' })).toEqual(probes(1));
});

test('on any ring, whoever starts, the highest id wins within the bound', () => {
  fc.assert(
    fc.property(anyElection(1, 20), (scenario) => {
      const { verdict, leaders, messages } = simulate(hirschbergSinclair, scenario);
      const { nodes } = scenario;
      expect([verdict, leaders[nodes[0]]]).toEqual(['holds', Math.max(...nodes)]);
      expect(messages.total).toBeLessThanOrEqual(bound(nodes.length));
    }),
    SEEDED,
  );
});

test('on a hard ring, the cost per process grows with the logarithm', () => {
  // With the bits of each position reversed, every second candidate survives each doubling.
  const perProcess = [3, 4, 5, 6, 7].map((bits) => {
    const reversed = (at: number) =>
      parseInt([...at.toString(2).padStart(bits, '0')].reverse().join(''), 2);
    const nodes = Array.from({ length: 2 ** bits }, (_, at) => reversed(at) + 1);
    const { total } = simulate(hirschbergSinclair, { nodes, delay: 1 }).messages;
    expect(total).toBeLessThanOrEqual(bound(nodes.length));
    return total / nodes.length;
  });
  expect(perProcess).toEqual([12, 15, 18, 21, 24]);
});

test('it overtakes Chang-Roberts as the ring grows', () => {
  const options = { sizes: [8, 128], loads: ['heavy'], crashes: false } as const;
  const rows = compare([changRoberts, hirschbergSinclair], options);
  expect(rows.map(({ messages }) => messages)).toEqual([44, 8384, 72, 1272]);
});

test.each(everyRing(4))('every schedule of the ring %i, %i, %i, %i elects P4', async (...nodes) => {
  expect((await check(hirschbergSinclair, { nodes })).verdict).toBe('holds');
});

test('it needs no FIFO, and ignores duplicates', async () => {
  const faults = { reorder: true, duplicate: 1 };
  expect((await check(hirschbergSinclair, { faults })).verdict).toBe('holds');
});

test.each([
  ['relays every probe', {}, { guards: { isHigher: () => true } }],
  ['takes any probe for its own', {}, { guards: { isOwnId: () => true } }],
  [
    'relays no reply',
    { states: { electing: { states: { defeated: { on: { REPLY: null } } } } } },
    {},
  ],
])('a mutant that %s is caught', async (_, changes, rules) => {
  expect((await check(patched(hirschbergSinclair, changes, rules))).verdict).toBe('violated');
});
