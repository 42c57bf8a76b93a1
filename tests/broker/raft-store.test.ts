import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startNats } from '../../bench/cluster/servers.js';

test('the key-value store of the example stays linearizable while its servers are killed', async () => {
  const broker = await startNats();
  try {
    const command = ['examples/raft-store/main.js', broker.address];
    const { stdout } = await promisify(execFile)(process.execPath, command);
    expect(stdout.match(/^killing /gm)).toHaveLength(3);
    expect(stdout.match(/ leads term /g)!.length).toBeGreaterThanOrEqual(4);
    expect(Number(/(\d+) calls returned/.exec(stdout)![1])).toBeGreaterThanOrEqual(600);
    expect(stdout).toContain('The history is linearizable.');
  } finally {
    await broker.stop();
  }
}, 180_000);
