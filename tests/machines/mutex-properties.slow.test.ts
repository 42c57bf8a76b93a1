/** Seeded runs over sizes, ids, ring orders and delays. */
import fc from 'fast-check';
import { simulate, type Algorithm, type Result, type Scenario, type Trace } from 'quorate';
import * as machines from 'quorate/machines';
import { anyNetwork } from './rings.js';

const { centralized } = machines;
const { lamport, lamportOmitLater, lamportOmitEarlier, lamportOmitBoth, ricartAgrawala } = machines;
const { maekawa, maekawaBasic, maekawaPublished, raToken, tokenRing, tokenRingAcks, pingPong } =
  machines;

type Run = Result & { trace: Trace };

/** Runs any workload on any network, and gives the run and the number of processes. */
function forAll(algorithm: Algorithm, more: Scenario, expectation: (run: Run, n: number) => void) {
  const workload = fc.record({
    requests: fc.integer({ min: 1, max: 3 }),
    hold: fc.nat(12),
    think: fc.nat(40),
  });
  const property = fc.property(anyNetwork(1, 8), workload, (network, work) => {
    expectation(simulate(algorithm, { ...network, ...work, ...more }), network.nodes.length);
  });
  fc.assert(property, { seed: 3, numRuns: 25 });
}

function expectAllServed({ verdict, entries, trace }: Run) {
  const asked = trace.scenario.requests.reduce((sum, count) => sum + count);
  expect([verdict, entries.length]).toEqual(['holds', asked]);
}

const COSTS: [string, Algorithm, (n: number) => [least: number, most: number]][] = [
  ['3(n−1)', lamport, (n) => [3 * (n - 1), 3 * (n - 1)]],
  ['2(n−1) to 3(n−1)', lamportOmitLater, (n) => [2 * (n - 1), 3 * (n - 1)]],
  ['2(n−1) to 3(n−1)', lamportOmitEarlier, (n) => [2 * (n - 1), 3 * (n - 1)]],
  ['2(n−1) to 3(n−1)', lamportOmitBoth, (n) => [2 * (n - 1), 3 * (n - 1)]],
  ['2(n−1)', ricartAgrawala, (n) => [2 * (n - 1), 2 * (n - 1)]],
];

test.each(COSTS.map(([cost, algorithm, range]) => ({ algorithm, cost, range })))(
  '$algorithm.name serves all in timestamp order, at $cost',
  ({ algorithm, cost, range }) => {
    const rising = ({
      id,
      tags,
      context,
    }: {
      id: number;
      tags: ReadonlySet<string>;
      context: { stamp?: unknown };
    }) => (tags.has('held') ? Number(context.stamp) * 100 + id : undefined);
    expect(algorithm.cost).toBe(cost);
    forAll({ ...algorithm, properties: [{ name: 'timestamp-order', rising }] }, {}, (run, n) => {
      expectAllServed(run);
      expect(run.messagesPerEntry).toBeGreaterThanOrEqual(range(n)[0]);
      expect(run.messagesPerEntry).toBeLessThanOrEqual(range(n)[1]);
    });
  },
);

test.each([false, true])(
  'centralized with silent = %s costs 3, and 1 for each DENIED',
  (silent) => {
    forAll(centralized, { options: { silent } }, (run, n) => {
      const { total, byType } = run.messages;
      expectAllServed(run);
      expect(total).toBe(
        n === 1 ? 0 : 3 * run.entries.length + (silent ? 0 : (byType.DENIED ?? 0)),
      );
    });
  },
);

test.each(machines.QUORUM_KINDS)('maekawa serves all on %s quorums', (quorums) => {
  forAll(maekawa, { options: { quorums } }, expectAllServed);
});

test.each([maekawaBasic, maekawaPublished])('$name may deadlock, but is safe', (algorithm) => {
  forAll(algorithm, { property: 'mutual-exclusion' }, (run) => expect(run.ending).toBe('quiet'));
});

test('ra-token spends n messages for each move of the token', () => {
  forAll(raToken, {}, (run, n) => {
    expectAllServed(run);
    expect(run.messages.total).toBe(n * (run.messages.byType.TOKEN ?? 0));
  });
});

test.each([tokenRing, tokenRingAcks, pingPong])('$name serves all within a lap', (algorithm) => {
  forAll(algorithm, {}, (run, n) => {
    expectAllServed(run);
    expect(run.overtaking?.max).toBeLessThan(n);
  });
});

test.each([centralized, ricartAgrawala, raToken, tokenRing, tokenRingAcks])(
  '$name needs no FIFO',
  (algorithm) => {
    forAll(algorithm, { faults: { reorder: true } }, expectAllServed);
  },
);

test('ping-pong outlives the loss of either token', () => {
  forAll(pingPong, { faults: { loss: 1 } }, expectAllServed);
});

test('token-ring-acks serves the living, whoever but the first is down', () => {
  const networks = anyNetwork(2, 8).chain((network) =>
    fc.subarray(network.nodes.slice(1)).map((down) => ({ ...network, down })),
  );
  const property = fc.property(networks, (network) => {
    const { verdict, entries } = simulate(tokenRingAcks, { ...network, requests: 2 });
    expect([verdict, entries.length]).toEqual([
      'holds',
      2 * (network.nodes.length - network.down.length),
    ]);
  });
  fc.assert(property, { seed: 3, numRuns: 40 });
});

describe.each([
  centralized,
  lamport,
  ricartAgrawala,
  maekawa,
  raToken,
  tokenRing,
  tokenRingAcks,
  pingPong,
])('$name', (algorithm) => {
  test('costs nothing for one process, and works for two', () => {
    const [one, two] = [1, 2].map((nodes) => simulate(algorithm, { nodes, requests: 3 }));
    [one, two].forEach(expectAllServed);
    expect(one.messages.total).toBe(0);
  });

  test('lets two processes into different sections at once', () => {
    const run = simulate(algorithm, { requests: [1, 1], sections: ['a', 'b'], delay: 1, hold: 50 });
    expectAllServed(run);
    expect(run.entries.map(({ section }) => section).sort()).toEqual(['a', 'b']);
    expect(run.entries[1].enteredAt).toBeLessThan(run.entries[0].exitedAt!);
  });

  test('keeps each of several sections exclusive', () => {
    forAll(algorithm, { sections: ['a', 'b'], requests: 2 }, expectAllServed);
  });
});
