/** Runs one search, off the page's thread. The page cancels it by ending the worker. */
import { loadAlgorithm } from '../../../machines/catalogue.js';
import { check, sweep } from '../../check/index.js';
import { FAULT_KINDS, messageOf } from '../../core/index.js';
import { withSourceLocation } from '../../core/source-location.js';
import { loadOwnAlgorithm } from '../own/load.js';
import { faultsText } from '../model/source.js';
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
    const { faults, schedule = [], order = [] } = scenario;
    const isScripted =
      schedule.length > 0 || order.some(({ kind }) => FAULT_KINDS.some((fault) => fault === kind));
    const words = [faultsText(faults), isScripted && "the scenario's own faults"];
    return { verdict, count: runs, trace, faults: words.filter(Boolean).join(' and ') };
  }
  const limits = { memoryMb: MEMORY_MB };
  const result = await check(algorithm, { ...scenario, limits, onProgress });
  const { verdict, states: count, violation, trace, stopped } = result;
  const bounds = Object.entries(result.bounds).map(([key, bound]) => `${key} ≤ ${bound}`);
  if (result.punctual) bounds.push('every message taking exactly the longest delay');
  const within = bounds.length > 0 ? `This covers runs with ${bounds.join(' and ')}.` : undefined;
  return {
    verdict,
    count,
    trace,
    faults: faultsText(result.scenario.faults),
    remark: violation?.explanation ?? [stopped?.explanation, within].filter(Boolean).join(' '),
  };
}

addEventListener('message', ({ data }: MessageEvent<Job>) => {
  search(data).then(report, (error) =>
    report({ count: 0, error: messageOf(withSourceLocation(error)) }),
  );
});
