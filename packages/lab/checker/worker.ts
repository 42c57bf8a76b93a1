/** Runs one search, off the page's thread. The page cancels it by ending the worker. */
import { loadAlgorithm } from '../../../machines/catalogue.js';
import { check, sweep } from '../../check/index.js';
import { messageOf } from '../../core/index.js';
import { loadOwnAlgorithm } from '../browser/own-algorithm.js';
import type { Job, Report } from './search.js';

/** A browser ends the whole tab when it runs out. */
const MEMORY_MB = 1024;

const report = (message: Report): void => postMessage(message);

async function search({ method, name, url, scenario }: Job): Promise<Report> {
  const algorithm = await (url ? loadOwnAlgorithm(url) : loadAlgorithm(name));
  const onProgress = ({ states, runs }: { states?: number; runs?: number }): void =>
    report({ count: states ?? runs ?? 0 });
  if (method === 'sweep') {
    const { verdict, runs, trace } = await sweep(algorithm, { ...scenario, onProgress });
    return { verdict, count: runs, trace };
  }
  const limits = { memoryMb: MEMORY_MB };
  const result = await check(algorithm, { ...scenario, limits, onProgress });
  const { verdict, states: count, violation, trace, stopped } = result;
  const bounds = Object.entries(result.bounds).map(([key, bound]) => `${key} ≤ ${bound}`);
  const within = bounds.length > 0 ? `This covers runs with ${bounds.join(' and ')}.` : undefined;
  return {
    verdict,
    count,
    trace,
    remark: violation?.explanation ?? stopped?.explanation ?? within,
  };
}

addEventListener('message', ({ data }: MessageEvent<Job>) => {
  search(data).then(report, (error) => report({ count: 0, error: messageOf(error) }));
});
