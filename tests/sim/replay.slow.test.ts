import fc from 'fast-check';
import { replay, simulate } from 'quorate';
import { loadAlgorithm } from 'quorate/machines';

const [node, at] = [fc.integer({ min: 1, max: 3 }), fc.constantFrom(0, 0, 3, 15, 40, 500)];
const fault = fc.oneof(
  fc.record({ kind: fc.constantFrom('crash', 'recover', 'restart', 'pause', 'resume'), node, at }),
  fc.record({ kind: fc.constantFrom('loss', 'duplicate', 'timeout'), node, at }),
  fc.record({ kind: fc.constant('partition'), nodes: fc.tuple(node), at }),
  fc.record({ kind: fc.constant('heal'), at }),
);
const scenarios = fc.record({
  schedule: fc.array(fault, { maxLength: 3 }),
  faults: fc.dictionary(
    fc.constantFrom('loss', 'crash', 'recover', 'restart', 'pause', 'early', 'partition', 'heal'),
    fc.constant(1),
    { maxKeys: 2 },
  ),
  partialSends: fc.boolean(),
  seed: fc.nat(100),
  until: fc.constantFrom({ steps: 300 }, { time: 200, steps: 300 }),
});

test.each([
  'token-ring',
  'token-ring-acks',
  'ricart-agrawala',
  'bully',
  'ring-election',
  'k-state',
])('a replay of %s gives the verdict of its run, whatever the faults', async (name) => {
  const algorithm = await loadAlgorithm(name);
  for (const scenario of fc.sample(scenarios, { seed: 3, numRuns: 150 })) {
    const { trace } = simulate(
      algorithm,
      algorithm.endless ? scenario : { ...scenario, until: {} },
    );
    const again = replay(algorithm, trace).trace();
    expect([scenario, again.verdict, again.violation]).toEqual([
      scenario,
      trace.verdict,
      trace.violation,
    ]);
  }
});
