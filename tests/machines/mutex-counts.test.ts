/** The reference's exact counts, with a delay of 1. */
import { measure, simulate, type Scenario } from 'quorate';
import { catalogue, loadAlgorithm } from 'quorate/machines';
import { reference } from './reference.js';

interface Case {
  n: number;
  counts: Record<string, number>;
  total: number;
  firstEntry: number;
  entryOrder: number[];
  maxSyncDelay?: number;
}

const groups: { algorithm: string; scenario: string; cases: Case[] }[] = reference.counts.filter(
  ({ algorithm, scenario }: { algorithm: string; scenario: string }) =>
    /^(centralized|lamport|ricart|maekawa|ra-token|token-ring)/.test(algorithm) &&
    algorithm in catalogue &&
    !scenario.includes('depends on tie order'),
);

function settingsOf(scenario: string, n: number): Scenario {
  const named = scenario.match(/P\d/g)?.map((name) => Number(name[1]));
  return {
    nodes: n,
    delay: 1,
    start: scenario.startsWith('far') ? [n] : named,
    down: scenario.includes('crashed') ? named : [],
    options: scenario.includes('grid') ? { quorums: 'grid' } : {},
  };
}

test('every algorithm with reference counts is covered', () => {
  expect(new Set(groups.map(({ algorithm }) => algorithm)).size).toBe(11);
});

test.each(groups)('$algorithm, $scenario', async ({ algorithm: name, scenario, cases }) => {
  const algorithm = await loadAlgorithm(name);
  for (const { n, counts, total, firstEntry, entryOrder, maxSyncDelay } of cases) {
    const { verdict, trace, ...whole } = simulate(algorithm, settingsOf(scenario, n));
    const lastEntry = trace.steps.findLastIndex(({ tags }) => tags?.includes('held'));
    const part = scenario.includes('count up to')
      ? measure(trace.steps.slice(0, lastEntry + 1))
      : whole;
    expect({ n, verdict, counts: part.messages.byType, total: part.messages.total }).toEqual({
      n,
      verdict: 'holds',
      counts,
      total,
    });
    expect(part.entries.map(({ node }) => node)).toEqual(entryOrder);
    expect(part.entries[0].enteredAt).toBe(firstEntry);
    if (maxSyncDelay !== undefined) expect(part.synchronizationDelay?.max).toBe(maxSyncDelay);
  }
});
