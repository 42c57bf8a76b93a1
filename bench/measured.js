import { spawnSync } from 'node:child_process';

/** Runs a program to its end under GNU time, and gives its output, seconds and peak megabytes. */
export function measured(words, cwd) {
  const start = performance.now();
  const options = { cwd, encoding: 'utf8', maxBuffer: Infinity };
  const { error, status, stdout, stderr } = spawnSync('time', ['-f', '\n%M', ...words], options);
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new Error('This benchmark needs GNU time.', { cause: error });
  if (status !== 0) throw new Error(`${words.join(' ')} failed:\n${stdout}${stderr}`);
  return { stdout, seconds, megabytes: Number(stderr.trim().split('\n').at(-1)) / 1024 };
}
