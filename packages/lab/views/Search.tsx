/** "Find a bug": the checker's progress and its verdict. A counterexample opens by itself. */
import { CircleCheck, CircleHelp, LoaderCircle, OctagonAlert, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { FAULT_KINDS, type FaultBudgets } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import { writeTrace } from '../../formats/trace-text.js';
import { startSearch, type Job, type Report } from '../checker/search.js';
import type { Choice } from '../model/branch.js';
import type { Lab } from '../model/lab.js';
import { faultsText, scenarioWith } from '../model/source.js';
import type { RunDocument } from '../model/document.js';
import { Banner } from '../ui/Banner.js';
import { IconButton } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

const TRIALS = [
  ['a lost message', { loss: 1 }],
  ['a duplicate', { duplicate: 1 }],
  ['reordering', { reorder: true }],
  ['a crash', { crash: 1 }],
  ['a crash with recovery', { crash: 1, recover: 1 }],
  ['a restart', { restart: 1 }],
  ['a partition', { partition: 1 }],
] as const;

/** The faults among the moves made by hand, as budgets. */
function faultsIn(choices: readonly Choice[]): FaultBudgets {
  const kinds = choices.map(({ move }) => ('early' in move ? 'early' : move.kind));
  const counts = FAULT_KINDS.map((kind) => [kind, kinds.filter((each) => each === kind).length]);
  return Object.fromEntries(counts.filter(([, count]) => count));
}

const sumOf = (a: FaultBudgets = {}, b: FaultBudgets): FaultBudgets => ({
  ...a,
  ...Object.fromEntries(
    Object.entries(b).map(([kind, count]) => [
      kind,
      count === true || Number(count) + Number(a[kind as keyof FaultBudgets] ?? 0),
    ]),
  ),
});

export function jobFor({ library: { own } }: Lab, { source, base, branch }: RunDocument): Job {
  const url = branch.algorithm === own?.algorithm ? own?.url : undefined;
  const scenario = scenarioWith(source.flags, base);
  const { trace, choices } = branch;
  return {
    method: 'check',
    name: trace.algorithm,
    url,
    scenario,
    leftOut: choices,
    hasNetwork: !branch.algorithm?.standalone,
  };
}

function wordsOf(
  { method, leftOut }: Job,
  { verdict, count, error, faults = '', remark = '' }: Report,
): [string, string] {
  const work = `${formatNumber(count)} ${method === 'check' ? 'states' : 'runs'}`;
  const byHand = faultsText(faultsIn(leftOut));
  const asked = leftOut.some(({ move }) => move.kind === 'application');
  const omitted = [byHand && `the faults (${byHand})`, asked && 'any further requests']
    .filter(Boolean)
    .join(' and ');
  const scope = `${work}, with ${faults || 'no faults'}.${omitted && ` It left out ${omitted} that you made by hand.`}`;
  if (error !== undefined) return ['The search failed', error];
  if (!verdict)
    return [method === 'check' ? 'Trying every schedule' : 'Trying many seeds', `${work} so far`];
  if (verdict === 'violated') return ['Violated', remark];
  if (verdict === 'incomplete') return ['No verdict', `No bug in ${scope} ${remark}`];
  return method === 'check'
    ? ['No bug in any schedule', `${scope} ${remark}`]
    : ['No bug found', `${scope} Other schedules may still have one.`];
}

export function Search({ job, onJob }: { job: Job; onJob(job: Job | undefined): void }): ReactNode {
  const lab = useLab();
  const [report, setReport] = useState<Report>({ count: 0 });
  useEffect(() => {
    setReport({ count: 0 });
    return startSearch(
      {
        ...job,
        scenario: { ...job.scenario, faults: sumOf(job.scenario.faults, job.trial ?? {}) },
      },
      ({ trace, ...rest }) => {
        if (!trace) return setReport(rest);
        onJob(undefined);
        const file = { name: 'counterexample.json', text: writeTrace(trace) };
        void lab.open({ source: { file }, position: trace.steps.length });
      },
    );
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
  const byHand = faultsIn(job.leftOut);
  const [title, text] = wordsOf(job, report);
  return (
    <Banner icon={Icon} className={`search ${tone}`} aria-label="Search" {...{ title, text }}>
      {verdict === 'holds' && job.hasNetwork && (
        <div className="trials">
          Try with
          {Object.keys(byHand).length > 0 && (
            <button
              onClick={() =>
                onJob({
                  ...job,
                  trial: byHand,
                  leftOut: job.leftOut.filter(({ move }) => move.kind === 'application'),
                })
              }
            >
              your faults
            </button>
          )}
          {TRIALS.map(([name, faults]) => (
            <button key={name} onClick={() => onJob({ ...job, trial: faults })}>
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
    </Banner>
  );
}
