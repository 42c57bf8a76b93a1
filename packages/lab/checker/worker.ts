/** Runs one search, off the page's thread. The page cancels it by ending the worker. */
import { loadAlgorithm } from '../../../machines/catalogue.js';
import { check, sweep, type CheckResult } from '../../check/index.js';
import { FAULT_KINDS, messageOf, type Algorithm, type Scenario } from '../../core/index.js';
import { withSourceLocation } from '../../core/source-location.js';
import { loadOwnAlgorithm } from '../own/load.js';
import { faultsText } from '../model/source.js';
import type { Finding, Job, Report } from './search.js';

/** A browser ends the whole tab when it runs out. */
const MEMORY_MB = 1024;

const finishing = new AbortController();
const known: Report = { count: 0 };
const report = (news: Partial<Report>): void => postMessage(Object.assign(known, news));

const findingOf = (violation: CheckResult['violation']): Finding | undefined =>
  violation && {
    property: violation.property,
    explanation: violation.explanation,
    steps: violation.steps.length,
  };

async function trySeeds(algorithm: Algorithm, scenario: Scenario): Promise<Report> {
  const { verdict, runs, violation, trace, stopped } = await sweep(algorithm, {
    ...scenario,
    onProgress: ({ runs: count }) => report({ count }),
  });
  const { faults, schedule = [], order = [] } = scenario;
  const isScripted =
    schedule.length > 0 || order.some(({ kind }) => FAULT_KINDS.some((fault) => fault === kind));
  const words = [faultsText(faults), isScripted && "the scenario's own faults"];
  return {
    verdict,
    trace,
    count: runs,
    violation: findingOf(violation),
    faults: words.filter(Boolean).join(' and '),
    stopped: stopped?.explanation,
  };
}

async function trySchedules(algorithm: Algorithm, scenario: Scenario): Promise<Report> {
  const result = await check(algorithm, {
    ...scenario,
    limits: { memoryMb: MEMORY_MB },
    signal: finishing.signal,
    onProgress: ({ states, advice = known.advice }) => report({ count: states, advice }),
    onViolation: (violation) => report({ violation: findingOf(violation) }),
  });
  const restrictions = Object.entries(result.bounds).map(([key, bound]) => `${key} ≤ ${bound}`);
  if (result.punctual) restrictions.push('every message taking exactly the longest delay');
  if (result.scenario.partialSends === false) restrictions.push('crashes only between steps');
  return {
    verdict: result.verdict,
    verdicts: Object.fromEntries(
      Object.entries(result.verdicts).map(([name, { verdict }]) => [name, verdict]),
    ),
    count: result.states,
    violation: findingOf(result.violation),
    trace: result.trace,
    isShortest: result.shortest,
    faults: faultsText(result.scenario.faults),
    restrictions,
    stopped: result.stopped?.explanation,
    advice: result.advice.join(' '),
  };
}

async function search({ method, name, url, scenario }: Job): Promise<Report> {
  const algorithm = await (url ? loadOwnAlgorithm(url) : loadAlgorithm(name));
  return (method === 'check' ? trySchedules : trySeeds)(algorithm, scenario);
}

addEventListener('message', ({ data }: MessageEvent<Job | 'finish'>) => {
  if (data === 'finish') return finishing.abort();
  search(data).then(report, (error) => report({ error: messageOf(withSourceLocation(error)) }));
});
