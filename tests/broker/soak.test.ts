/** Real processes under real signals. They run the built package. */
import { FAILURES, soak } from '../../bench/cluster/soak.js';

const SOUND = Object.fromEntries(FAILURES.map((name) => [name, 0]));
const TRANSPORTS = ['local', 'redis', 'nats', 'postgres'];

test('a fenced counter loses no update under one fault of every kind', async () => {
  const result = await soak({ faults: 16 });
  expect(result).toMatchObject(SOUND);
  // The holder that was paused had been told by the time that it wrote, and was refused.
  expect(result.lateWritesAfterAbort).toBeGreaterThan(0);
  expect(result.refused).toBeGreaterThan(0);
  expect(result.lostLocks).toBeGreaterThan(0);
}, 240_000);

test.each(TRANSPORTS)(
  'so does one in an open group on %s',
  async (open) => {
    expect(await soak({ faults: 18, open })).toMatchObject(SOUND);
  },
  240_000,
);

test.each(TRANSPORTS)(
  'flushes and stale restores of %s lose no update, even without the token check',
  async (open) => {
    expect(await soak({ faults: 3, open, dataLoss: true, checksTokens: false })).toMatchObject(
      SOUND,
    );
  },
  240_000,
);

test('without the token check, a paused holder undoes the updates of others', async () => {
  const { lostUpdates } = await soak({ faults: 1, checksTokens: false });
  expect(lostUpdates).toBeGreaterThan(0);
});

test('without it, deploys and blocked event loops lose nothing on default settings', async () => {
  const result = await soak({ faults: 6, polite: true, checksTokens: false });
  expect(result).toMatchObject({ ...SOUND, lostLocks: 0 });
  expect(result.terms).toBeGreaterThan(3);
}, 180_000);
