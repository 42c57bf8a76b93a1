import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

test('the job of the example moves through all four replicas, with rising tokens', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/autoscaled-job.js']);
  const runs = [...stdout.matchAll(/^(\S+) runs the job with token (\d+)$/gm)];
  const tokens = runs.map(([, , token]) => Number(token));
  expect(new Set(runs.map(([, id]) => id)).size).toBe(4);
  expect([new Set(tokens).size, tokens]).toEqual([tokens.length, tokens.toSorted((a, b) => a - b)]);
});
