import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

test('the job of the example moves through all four replicas, in rising terms', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/autoscaled-job.js']);
  const runs = [...stdout.matchAll(/^(\S+) runs the job in term (\d+)$/gm)];
  const terms = runs.map(([, , term]) => Number(term));
  expect(new Set(runs.map(([, id]) => id)).size).toBe(4);
  expect([new Set(terms).size, terms]).toEqual([4, terms.toSorted((a, b) => a - b)]);
});
