import { simulate, type Scenario } from 'quorate';
import { bidding, catalogue, changRoberts, loadAlgorithm } from 'quorate/machines';
import { everyRing, upTo } from './rings.js';
import { reference } from './reference.js';

interface Case {
  n: number;
  counts: Record<string, number>;
  total: number;
  toCrashed?: number;
  time?: number;
  winner?: number;
}

/** What each clause of a scenario's description means. */
const CLAUSES: Record<string, (n: number) => Scenario> = {
  'ascending ring': () => ({}),
  'descending ring': (n) => ({ nodes: upTo(n).reverse() }),
  'nobody crashed': () => ({}),
  'Pn crashed': (n) => ({ down: [n] }),
  'P1 starts': () => ({ start: [1] }),
  'P(n-1) starts': (n) => ({ start: [n - 1] }),
  'Pn starts': (n) => ({ start: [n] }),
  'only the winner starts': () => ({ start: [1] }),
  "only the winner's successor starts": () => ({ start: [2] }),
  'all start': () => ({ start: 'all' }),
  'all others start': (n) => ({ start: upTo(n - 1) }),
  'answer timeout 3': () => ({}),
  'skipped attempts not counted': () => ({}),
  'Pi bids i at time 0': (n) => ({
    inputs: Object.fromEntries(upTo(n).map((id) => [id, { bid: id }])),
  }),
};

const rows: { algorithm: string; scenario: string; cases: Case[] }[] = reference.counts.filter(
  ({ algorithm, scenario }: Record<string, string>) =>
    /^(bidding|bully|chang-roberts|ring-election)/.test(algorithm) &&
    algorithm in catalogue &&
    !scenario.includes('depends on tie order'),
);

describe('message counts at delay 1', () => {
  test('every shipped election with reference counts is covered', () => {
    expect(new Set(rows.map(({ algorithm }) => algorithm)).size).toBe(9);
  });

  test.each(rows)('$algorithm: $scenario', async ({ algorithm, scenario, cases }) => {
    const clauses = scenario.replace(/ \([^)]*\)$/, '').split('; ');
    for (const { n, counts, total, toCrashed, time, winner } of cases) {
      const settings = Object.assign({ nodes: n, delay: 1 }, ...clauses.map((c) => CLAUSES[c](n)));
      const result = simulate(await loadAlgorithm(algorithm), settings);
      expect(result.verdict).toBe('holds');
      expect(result.messages).toEqual({ total, byType: counts, lost: toCrashed ?? 0 });
      if (time !== undefined) expect(result.time).toBe(time);
      if (winner !== undefined) expect(result.leaders[1]).toBe(winner);
    }
  });
});

const facts = (algorithm: string, scenario: string) =>
  reference.facts.filter(
    (fact: Record<string, string>) => fact.algorithm === algorithm && fact.scenario === scenario,
  );

test.each<{ n: number; min: number; max: number; sum: number; rings: number }>(
  facts('chang-roberts', 'all start; over every ring arrangement'),
)('Chang-Roberts on every ring of $n costs $min to $max', ({ n, min, max, sum, rings }) => {
  const totals = everyRing(n).map(
    (nodes) => simulate(changRoberts, { nodes, delay: 1, trace: false }).messages.total,
  );
  expect(totals).toHaveLength(rings);
  expect([Math.min(...totals), Math.max(...totals)]).toEqual([min, max]);
  expect(totals.reduce((a, b) => a + b)).toBe(sum);
});

test('over all bids, each of three processes wins equally often', () => {
  const [{ sumRuleBids1to3 }] = facts('bidding', 'wins per process over all bid vectors');
  const wins = [0, 0, 0];
  for (let bids = 0; bids < 27; bids++) {
    const bidOf = (id: number) => (Math.floor(bids / 3 ** (id - 1)) % 3) + 1;
    const inputs = Object.fromEntries(upTo(3).map((id) => [id, { bid: bidOf(id) }]));
    wins[simulate(bidding, { nodes: 3, inputs }).leaders[1]! - 1]++;
  }
  expect(wins).toEqual(sumRuleBids1to3);
});
