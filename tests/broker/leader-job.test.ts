import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startNats } from '../../bench/cluster/servers.js';

test('the job of the example moves to another process, in a higher term', async () => {
  const broker = await startNats();
  try {
    const command = ['examples/leader-job.js', broker.address];
    const { stdout } = await promisify(execFile)(process.execPath, command);
    const killed = /^killing (\w)$/m.exec(stdout)![1];
    const runs = [...stdout.matchAll(/^(\w) runs the job in term (\d+)$/gm)];
    expect(runs.at(-1)![1]).not.toBe(killed);
    expect(Number(runs.at(-1)![2])).toBeGreaterThan(Number(runs[0][2]));
  } finally {
    await broker.stop();
  }
});
