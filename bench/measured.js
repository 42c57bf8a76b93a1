import { spawnSync } from 'node:child_process';

/**
 * Runs a program to its end under GNU time, and gives its output, seconds, CPU seconds and peak
 * megabytes. It throws unless the program ends with one of the `statuses`.
 */
export function measured(words, cwd, statuses = [0]) {
  const start = performance.now();
  const options = { cwd, encoding: 'utf8', maxBuffer: Infinity };
  const timed = ['-f', '\n%M %U %S', ...words];
  const { error, status, stdout, stderr } = spawnSync('time', timed, options);
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new Error('This benchmark needs GNU time.', { cause: error });
  if (!statuses.includes(status)) throw new Error(`${words.join(' ')} failed:\n${stdout}${stderr}`);
  const [kilobytes, user, system] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { status, stdout, seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024 };
}
