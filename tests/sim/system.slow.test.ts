import fc from 'fast-check';
import { replay, simulate } from 'quorate';
import { writeTrace } from 'quorate/formats';
import { loadAlgorithm } from 'quorate/machines';

describe('traces', () => {
  const one = fc.nat(1);
  const scenarios = fc.record({
    nodes: fc.integer({ min: 1, max: 5 }),
    seed: fc.nat(),
    jitter: fc.nat(20),
    drift: fc.constantFrom(0, 0.05),
    until: fc.constant({ steps: 400 }),
    faults: fc.record({
      ...{ loss: one, duplicate: one, crash: one, recover: one, restart: one },
      ...{ pause: one, partition: one, heal: one, early: one, reorder: fc.boolean() },
    }),
  });

  test.each(['ricart-agrawala', 'bully', 'token-ring-acks', 'bidding', 'k-state', 'elected-lock'])(
    'of %s have the same bytes for the same seed, and replay to them, under any faults',
    async (name) => {
      const algorithm = await loadAlgorithm(name);
      const property = fc.property(scenarios, (scenario) => {
        const text = writeTrace(simulate(algorithm, scenario).trace);
        expect(writeTrace(simulate(algorithm, scenario).trace)).toBe(text);
        expect(writeTrace(replay(algorithm, JSON.parse(text)).trace())).toBe(text);
      });
      fc.assert(property, { seed: 2, numRuns: 40 });
    },
  );
});
