/** Real processes under real signals. They run the built package. */
import { soak } from '../../bench/cluster/soak.js';

test('a fenced counter loses no update under one fault of every kind', async () => {
  const result = await soak({ faults: 10 });
  expect(result).toMatchObject({ lostUpdates: 0, sharedTokens: 0, sharedTerms: 0 });
  // The holder that was paused had been told by the time that it wrote, and was refused.
  expect(result.lateWritesAfterAbort).toBeGreaterThan(0);
  expect(result.refused).toBeGreaterThan(0);
}, 180_000);

test('without the token check, a paused holder undoes the updates of others', async () => {
  const { lostUpdates } = await soak({ faults: 1, checksTokens: false });
  expect(lostUpdates).toBeGreaterThan(0);
});
