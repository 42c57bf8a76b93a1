import fc from 'fast-check';
import { createSystem, simulate } from 'quorate';
import { kState } from 'quorate/machines';
import { bare } from './bare.js';
import { anyNetwork, SEEDED } from './rings.js';

const processOf = (id: number, value: number, seen: number) =>
  bare(kState, id, [3, 1, 2], { value, seen });

describe('the rules of k-state', () => {
  test('a value is noted and acknowledged', () => {
    const p1 = processOf(1, 0, 0);
    expect(p1.give('VALUE', { from: 3, value: 4 })).toEqual([{ type: 'ACK', to: 3 }]);
    expect([p1.state, p1.context.seen]).toEqual(['privileged', 4]);
  });

  test('the first is privileged by an equal value, and adds one modulo 2n−1', () => {
    const p3 = processOf(3, 4, 4);
    expect(p3.state).toBe('privileged');
    expect(p3.give('ACK', { from: 1 })).toEqual([{ type: 'VALUE', value: 0, to: 1 }]);
    expect(p3.state).toBe('waiting');
  });

  test('any other is privileged by a different value, and copies it', () => {
    const p1 = processOf(1, 0, 2);
    expect(p1.give('ACK', { from: 2 })).toEqual([{ type: 'VALUE', value: 2, to: 2 }]);
    expect(p1.state).toBe('waiting');
  });

  test('without the privilege it sends its value at the start, and again for each ACK', () => {
    const p2 = processOf(2, 1, 1);
    expect(p2.give('ready')).toEqual([{ type: 'VALUE', value: 1, to: 3 }]);
    expect(p2.give('ACK', { from: 3 })).toEqual([{ type: 'VALUE', value: 1, to: 3 }]);
  });
});

describe('runs of k-state', () => {
  test('from any state it converges, and from then on one privilege visits each in turn', () => {
    fc.assert(
      fc.property(anyNetwork(2, 6), (network) => {
        const { nodes, delay } = network;
        const { verdict, convergedAt } = simulate(kState, network);
        expect(verdict).toBe('holds');
        const time = convergedAt! + 7 * nodes.length * delay.max;
        const system = createSystem(kState, { ...network, until: { time } });
        const visits = [];
        for (let step; (step = system.step());) {
          if (step.time <= convergedAt!) continue;
          const holders = system.world().processes.filter(({ tags }) => tags.has('privileged'));
          expect(holders.length).toBeLessThan(2);
          if (step.state === 'privileged') visits.push(nodes.indexOf(holders[0].id));
        }
        expect(visits.length).toBeGreaterThan(nodes.length);
        const [first] = visits;
        expect(visits).toEqual(visits.map((_, hops) => (first + hops) % nodes.length));
      }),
      { ...SEEDED, numRuns: 25 },
    );
  });

  test('a legitimate ring has converged at time 0, and a corrupted one later', () => {
    const convergence = (...values: number[]) => {
      const inputs = Object.fromEntries(values.map((value, at) => [at + 1, { value, seen: 0 }]));
      return simulate(kState, { inputs, delay: 1 }).convergedAt;
    };
    expect(convergence(0, 0, 0)).toBe(0);
    expect(convergence(1, 2, 3)).toBeGreaterThan(0);
  });

  test('a ring of one is always privileged', () => {
    const { verdict, trace } = simulate(kState, { nodes: 1 });
    expect([verdict, trace.initial[0].state]).toEqual(['holds', 'privileged']);
  });

  test('a lost message silences its link, which is not taken for convergence', () => {
    const schedule = [{ kind: 'loss', at: 0 } as const];
    expect(simulate(kState, { schedule, until: { time: 500 } }).verdict).not.toBe('holds');
  });

  test.each([
    [{ options: { k: 1 } }, 'options.k: expected 2 or more values, not 1.'],
    [{ inputs: { 2: { value: 5 } } }, 'value and seen must be whole numbers from 0 to 4'],
  ])('%j is refused', (scenario, message) => {
    expect(() => simulate(kState, scenario)).toThrow(message);
  });
});
