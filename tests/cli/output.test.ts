import { spawnSync } from 'node:child_process';
import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, MAIN, quorate } from './quorate.js';

const shell = (script, cwd) =>
  spawnSync('sh', ['-c', script, 'sh', process.execPath, MAIN], { cwd, encoding: 'utf8' });

test.each(['chart maekawa --json', 'run maekawa --nodes 7 --story all', 'help run'])(
  '"%s" exits 2 when its output is cut short',
  (words) => {
    const { status, stderr } = shell(`ulimit -f 1; "$@" ${words} > out`, folderWith());
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: Cannot print: EFBIG/)]);
  },
);

test.each([0o600, 0o664, 0o777])('-o keeps the mode %d of an existing file', (mode) => {
  const cwd = folderWith({ 'chart.json': '' });
  chmodSync(join(cwd, 'chart.json'), mode);
  expect(shell('umask 077; "$@" chart bully -o chart.json', cwd).status).toBe(0);
  expect(statSync(join(cwd, 'chart.json')).mode & 0o777).toBe(mode);
});

test('a violation is printed even when its trace cannot be saved', () => {
  const words = 'check lamport --nodes 2 --faults reorder';
  const { status, stdout, stderr } = shell(`TMPDIR=missing "$@" ${words}`, folderWith());
  expect([status, stderr]).toEqual([1, expect.stringContaining('Choose a file with --trace')]);
  expect(stdout.split('\n')[2]).toBe(quorate(words).stdout.split('\n')[2]);
  expect(stdout).toContain('Violated: mutual-exclusion');
});
