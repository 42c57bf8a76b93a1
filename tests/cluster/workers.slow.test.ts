/** The workers load the built package. */
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';

const script = new URL('counting-worker.js', import.meta.url);

test.each([
  ['workers of node:cluster', (directory: string) => [fork(script, [directory], { execArgv: [] })]],
  [
    'threads',
    (directory: string) => [1, 2, 3].map(() => new Worker(script, { argv: [directory] })),
  ],
])('three %s form an open group, lose no update, and end by themselves', async (_, start) => {
  const directory = mkdtempSync('/tmp/quorate-');
  try {
    writeFileSync(`${directory}/count`, '0');
    await Promise.all(start(directory).map((each) => once(each, 'exit')));
    expect(readFileSync(`${directory}/count`, 'utf8')).toBe('150');
  } finally {
    rmSync(directory, { recursive: true });
  }
});

test('a thread that finds its register deleted waits for one that is too busy to answer', () => {
  const program = fileURLToPath(new URL('deleting-worker.js', import.meta.url));
  expect(execFileSync(process.execPath, [program], { encoding: 'utf8' })).toBe('blocked\n');
});
