/** What a group costs in memory and in traffic. */
import { quick, table, times, whole } from '../report.js';
import { kill, startWorker, until } from './processes.js';

export async function memory() {
  const [grants, names, samples] = quick ? [5000, 500, 5] : [250_000, 25_000, 5];
  let heaps;
  const note = (report) => (heaps = report);
  const worker = startWorker('heap.js', { grants, names, samples }, note, ['--expose-gc']);
  await until(() => heaps, 'the grants', 300_000);
  await kill(worker);
  table(
    'The heap of three nodes in one process',
    ['grants', 'distinct names', 'MB', 'against the first'],
    heaps.map((bytes, nth) => [
      whole((grants * (nth + 1)) / samples),
      whole((names * (nth + 1)) / samples),
      (bytes / 1e6).toFixed(2),
      times(bytes / heaps[0]),
    ]),
  );
}

export async function traffic() {
  const rows = [];
  for (const size of quick ? [10, 30] : [10, 100, 1000]) {
    let report;
    const worker = startWorker(
      'idle.js',
      { size, seconds: quick ? 1 : 4 },
      (sent) => (report = sent),
    );
    await until(() => report, `a group of ${size}`, 120_000);
    await kill(worker);
    rows.push({ size, ...report });
  }
  table(
    'The traffic of an idle open group in which every node has used a lock',
    ['nodes', 'messages/s', 'per node', 'characters/s'],
    rows.map(({ size, frames, characters }) => [
      whole(size),
      whole(frames),
      (frames / size).toFixed(2),
      whole(characters),
    ]),
  );
}
