import { check } from 'quorate';
import { kState, loadAlgorithm } from 'quorate/machines';
import { everyRing } from '../machines/rings.js';
import { judge, rows, verdictsOf, type Verdicts } from './election-cases.js';

/** Where the reference's model is not ours. */
const DIFFERENCES: Record<string, Verdicts> = {
  // The reference lets P3's announcement to P1 be in flight for the whole of P2's answer timeout.
  // Within `maxDelay` it arrives first, so P1 sees that P2's is stale and calls a new election.
  'bully, n = 4: top crashed; anyone may notice; final agreement only; loss': { liveness: 'holds' },
  // The reference's detector sees only crashes. No real one can tell a partition from a crash, so
  // each side skips the other and elects its own coordinator.
  'ring-election, n = 4: P1 and P2 start; partition': { safety: 'breaks' },
};

const shipped = rows.filter(({ algorithm }) => !algorithm.includes('/'));

test('the reference has 69 verdicts for these algorithms, the two differences among them', () => {
  expect(shipped).toHaveLength(69);
  expect(shipped.filter(({ title }) => title in DIFFERENCES)).toHaveLength(2);
});

test.each(shipped.map((row) => [row.title, row] as const))(
  '%s',
  async (title, row) => {
    // Without the reference's trace, everyone starts: a "holds" of ours must cover that.
    const liveness = DIFFERENCES[title]?.liveness ? { verdict: 'holds' as const } : row.liveness;
    const found = await judge(await loadAlgorithm(row.algorithm), { ...row, liveness });
    expect(found).toEqual({ ...verdictsOf(row), ...DIFFERENCES[title] });
  },
  300_000,
);

test.each(['chang-roberts', 'chang-roberts-flag-on-initiate'])(
  '%s settles on every ring of four, whenever each process starts',
  async (name) => {
    for (const nodes of everyRing(4)) {
      expect((await check(await loadAlgorithm(name), { nodes })).verdict).toBe('holds');
    }
  },
);

describe('k-state, from every value of every variable and copy', () => {
  test.each([2, 3])('%i processes converge with the default of 2n−1 values', async (nodes) => {
    expect(await check(kState, { nodes })).toMatchObject({ verdict: 'holds', bounds: {} });
  });

  test.each([2, 3, 4])(
    '%i values, enough with shared memory, let three cycle for ever',
    async (k) => {
      const { violation } = await check(kState, { nodes: 3, options: { k } });
      expect(violation).toMatchObject({
        property: 'one-privilege',
        cycleStart: expect.any(Number),
      });
    },
  );

  test('it needs no FIFO', async () => {
    expect((await check(kState, { nodes: 2, faults: { reorder: true } })).verdict).toBe('holds');
  });
});

describe('algorithms without a reference verdict', () => {
  test.each([
    ['bully', {}, undefined],
    ['bully', { down: [3], faults: { crash: 1 }, delay: 3 }, undefined],
    ['bully', { down: [3], start: [2], faults: { recover: 1 } }, 'one-leader'],
    ['bidding', { faults: { reorder: true } }, undefined],
    ['bidding', { faults: { loss: 1 } }, 'agreement'],
    ['bidding-commit-reveal', { start: [1] }, undefined],
    ['lamport-clock', { faults: { reorder: true, duplicate: 1, loss: 1 } }, undefined],
    ['vector-clock', { faults: { reorder: true, duplicate: 1, loss: 1 } }, undefined],
    ['raymond', { nodes: 4, requests: 2, faults: { reorder: true } }, undefined],
    ['raymond', { faults: { loss: 1 } }, 'every-request-served'],
    ['chandy-lamport', {}, undefined],
    ['chandy-lamport', { faults: { reorder: true } }, 'money-adds-up'],
  ])('%s with %j breaks %s', async (name, scenario, property) => {
    const { verdict, violation } = await check(await loadAlgorithm(name), scenario);
    expect([verdict, violation?.property]).toEqual([property ? 'violated' : 'holds', property]);
  });
});
