import { simulate } from 'quorate';
import { maekawa, QUORUM_KINDS, quorums, type QuorumChoice } from 'quorate/machines';
import { upTo } from './rings.js';
import { reference } from './reference.js';

const facts = (scenario: string): { n: number; quorums: number[][]; offsets: number[] }[] =>
  reference.facts.filter(
    (fact: Record<string, string>) => fact.algorithm === 'quorums' && fact.scenario === scenario,
  );

const largest = (sets: number[][]) => Math.max(...sets.map((set) => set.length));

/** Each number of members that two different sets share. */
function overlaps(sets: number[][]) {
  const counts = new Set<number>();
  sets.forEach((set, place) => {
    const own = new Set(set);
    for (const other of sets.slice(0, place)) counts.add(other.filter((id) => own.has(id)).length);
  });
  return [...counts];
}

test.each(facts('plane'))('the default sets for $n are the textbook’s', ({ n, offsets }) => {
  const shifted = (id: number) =>
    offsets.map((offset) => ((id - 1 + offset) % n) + 1).sort((a, b) => a - b);
  expect(quorums(n)).toEqual(upTo(n).map(shifted));
});

test.each(facts('grid'))('the grid for $n', ({ n, quorums: sets }) => {
  expect(quorums(n, 'grid')).toEqual(sets);
});

test('no default set is larger than the smallest cyclic one', () => {
  const sizes = Object.entries(facts('smallest cyclic offsets by n')[0].offsets);
  expect(sizes).toHaveLength(19);
  for (const [n, offsets] of sizes) {
    expect(largest(quorums(Number(n)))).toBeLessThanOrEqual(Object.keys(offsets).length);
  }
});

test.each([2, 3, 4, 5, 7, 8, 9, 11, 13, 16, 17])('the plane of order %i is ideal', (order) => {
  const sets = quorums(order * order + order + 1);
  expect(new Set(sets.map((set) => set.length))).toEqual(new Set([order + 1]));
  expect(overlaps(sets)).toEqual([1]);
});

test.each([25, 27, 32, 43])('the plane of order %i has every distance once', (order) => {
  const n = order * order + order + 1;
  const [first] = quorums(n);
  const distances = first.flatMap((a) => first.map((b) => (a - b + n) % n));
  expect([first.length, new Set(distances).size]).toEqual([order + 1, n]);
});

test.each(QUORUM_KINDS)('%s quorums meet and hold their owner, for every n', (kind) => {
  for (const n of upTo(kind === 'majority' ? 40 : 120)) {
    const sets = quorums(n, kind);
    expect(sets.map((set, place) => set.includes(place + 1) && set.at(-1)! <= n)).toEqual(
      Array(n).fill(true),
    );
    expect(overlaps(sets)).not.toContain(0);
    const root = Math.ceil(Math.sqrt(n));
    const most = { smallest: root + 2, grid: 2 * root - 1, majority: Math.floor(n / 2) + 1 };
    expect(largest(sets)).toBeLessThanOrEqual(most[kind]);
  }
});

test('with other ids, places in the ring decide', () => {
  expect(quorums([30, 10, 20])).toEqual([
    [10, 30],
    [10, 20],
    [20, 30],
  ]);
});

describe('one’s own sets', () => {
  test('are used as given', () => {
    const star = [[1], [2, 1], [1, 3, 3]];
    expect(quorums(3, star)).toEqual([[1], [1, 2], [1, 3]]);
    const { verdict, messages } = simulate(maekawa, { start: [1], options: { quorums: star } });
    expect([verdict, messages.total]).toEqual(['holds', 0]);
  });

  test.each([
    [[[1, 2], [2, 3], [3]], 'P1 {1, 2} and P3 {3} do not meet'],
    [[[1], [1]], '2 quorums for 3 processes'],
    [[[1], [1, 4], [1]], 'The quorum of P2 has 4'],
    [[[1], [], [1]], 'The quorum of P2 is empty'],
    [[1, 2, 3], 'lists of ids'],
    ['gird', 'Did you mean "grid"?'],
  ])('%j are refused', (choice, reason) => {
    expect(() => quorums(3, choice as QuorumChoice)).toThrow(reason);
    expect(() => simulate(maekawa, { options: { quorums: choice } })).toThrow(reason);
  });
});

test.each<[number | number[]]>([[0], [2.5], [1e9], [[1, 1]]])(
  'there are no quorums for %j',
  (members) => {
    expect(() => quorums(members)).toThrow(/1 to 2,000 processes|distinct/);
  },
);
