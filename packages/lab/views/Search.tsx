/** "Find a bug": the checker's progress and its verdict. A counterexample opens by itself. */
import { CircleCheck, CircleHelp, LoaderCircle, OctagonAlert, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { formatNumber } from '../../core/format-number.js';
import { writeTrace } from '../../formats/trace-text.js';
import { startSearch, type Job, type Report } from '../checker/search.js';
import type { Lab } from '../model/lab.js';
import { faultsText, scenarioWith } from '../model/source.js';
import type { RunDocument } from '../model/document.js';
import { IconButton } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

const TRIALS = [
  ['a lost message', { loss: 1 }],
  ['a duplicate', { duplicate: 1 }],
  ['reordering', { reorder: true }],
  ['a crash', { crash: 1 }],
  ['a restart', { restart: 1 }],
  ['a partition', { partition: 1 }],
] as const;

export function jobFor({ library: { own } }: Lab, { source, base, branch }: RunDocument): Job {
  const url = branch.algorithm === own?.algorithm ? own?.url : undefined;
  const scenario = scenarioWith(source.flags, base);
  return { method: 'check', name: branch.trace.algorithm, url, scenario };
}

function wordsOf(
  { method, scenario }: Job,
  { verdict, count, error, remark = '' }: Report,
): [string, string] {
  const work = `${formatNumber(count)} ${method === 'check' ? 'states' : 'runs'}`;
  const faults = faultsText(scenario.faults) || 'no faults';
  if (error !== undefined) return ['The search failed', error];
  if (!verdict)
    return [method === 'check' ? 'Trying every schedule' : 'Trying many seeds', `${work} so far`];
  if (verdict === 'violated') return ['Violated', remark];
  if (verdict === 'incomplete') return ['No verdict', `No bug in ${work}. ${remark}`];
  return method === 'check'
    ? ['No bug in any schedule', `${work}, with ${faults}. ${remark}`]
    : ['No bug found', `${work}, with ${faults}. Other schedules may still have one.`];
}

export function Search({ job, onJob }: { job: Job; onJob(job: Job | undefined): void }): ReactNode {
  const lab = useLab();
  const [report, setReport] = useState<Report>({ count: 0 });
  useEffect(() => {
    setReport({ count: 0 });
    return startSearch(job, ({ trace, ...rest }) => {
      if (!trace) return setReport(rest);
      onJob(undefined);
      const file = { name: 'counterexample.json', text: writeTrace(trace) };
      void lab.open({ source: { file }, position: trace.steps.length });
    });
  }, [job, lab, onJob]);
  const { verdict, error } = report;
  const running = !verdict && error === undefined;
  const tone = running
    ? 'running'
    : verdict === 'holds'
      ? 'holds'
      : verdict === 'incomplete'
        ? 'info'
        : 'error';
  const Icon = { running: LoaderCircle, holds: CircleCheck, info: CircleHelp, error: OctagonAlert }[
    tone
  ];
  const [title, text] = wordsOf(job, report);
  return (
    <div className={`banner search ${tone}`} role="status" aria-label="Search">
      <Icon />
      <p>
        <strong>{title}</strong> {text}
      </p>
      {verdict === 'holds' && (
        <div className="trials">
          Try with
          {TRIALS.map(([name, faults]) => (
            <button
              key={name}
              onClick={() => onJob({ ...job, scenario: { ...job.scenario, faults } })}
            >
              {name}
            </button>
          ))}
        </div>
      )}
      {job.method === 'check' && (running || verdict === 'incomplete') && (
        <button onClick={() => onJob({ ...job, method: 'sweep' })}>Try many seeds instead</button>
      )}
      {running ? (
        <button onClick={() => onJob(undefined)}>Cancel</button>
      ) : (
        <IconButton icon={X} label="Dismiss" onClick={() => onJob(undefined)} />
      )}
    </div>
  );
}
