import { check, type CheckOptions, type ProcessView, type Property } from 'quorate';
import { loadAlgorithm } from 'quorate/machines';
import { cases } from './random-protocols.js';

const isIn = (state: string) => (process: ProcessView) => process.tags.has(state);

const REDUCTIONS: CheckOptions['reduction'][] = [
  ['sleep-sets'],
  ['macro-steps'],
  ['persistent-sets'],
  ['dead-messages'],
  ['symmetry'],
  ['layers', 'macro-steps', 'persistent-sets', 'dead-messages', 'symmetry'],
  ['zone-inclusion', 'time-abstraction', 'message-sets'],
  true,
];

test.each<[string, Omit<Property, 'name'>]>([
  ['step', { step: (before, after) => !(isIn('c')(before) && isIn('b')(after)) }],
  ['leadsTo', { leadsTo: { from: isIn('b'), to: isIn('c') } }],
  ['infinitelyOften', { infinitelyOften: { atLeast: 1, of: isIn('a') } }],
])(
  'on random protocols, every reduction judges %s as the plain search does',
  async (name, kind) => {
    const verdicts = new Set<string>();
    for (const { algorithm, load, faults } of [...cases(900, 24), ...cases(901, 8, true)]) {
      const judged = {
        ...algorithm,
        monitors: {},
        synchronous: true,
        properties: [{ name, ...kind }],
      };
      const search = (reduction: CheckOptions['reduction'], states: number) =>
        check(judged, { ...load, faults, reduction, limits: { states } });
      const { verdict, stopped } = await search(false, 1_000);
      if (stopped) continue;
      verdicts.add(verdict);
      for (const reduction of REDUCTIONS) {
        const result = await search(reduction, 100_000);
        expect([reduction, load, faults, result.verdict]).toEqual([
          reduction,
          load,
          faults,
          verdict,
        ]);
      }
    }
    expect([...verdicts].sort()).toEqual(['holds', 'violated']);
  },
  240_000,
);

test.each<[string, CheckOptions]>([
  ['centralized', { nodes: 4 }],
  ['lamport', { nodes: 2 }],
  ['lamport-omit-later', { nodes: 2 }],
  ['lamport-omit-earlier', { nodes: 2 }],
  ['lamport-omit-both', { nodes: 2 }],
  ['ricart-agrawala', { nodes: 3 }],
  ['maekawa', { nodes: 3 }],
  ['ra-token', { nodes: 2 }],
  ['ra-token', { nodes: 3, bounds: { channelLength: 1, counterGap: 1 } }],
  ['token-ring', { nodes: 3 }],
  ['token-ring-acks', { nodes: 3 }],
  ['ping-pong', { nodes: 3 }],
  ['raymond', { nodes: 4 }],
])(
  '%s starves nobody, with %j',
  async (name, options) => {
    const result = await check(await loadAlgorithm(name), { ...options, requests: 'forever' });
    expect(result.violation?.story).toBeUndefined();
    expect(result.verdict).toBe('holds');
  },
  240_000,
);
