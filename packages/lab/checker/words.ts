/** A search's report in words that claim no more than it has shown. */
import { formatNumber } from '../../core/format-number.js';
import { FAULT_KINDS, type FaultBudgets, type Verdict } from '../../core/index.js';
import { listOf } from '../../render/actors-story.js';
import type { Choice } from '../model/branch.js';
import { faultsText } from '../model/source.js';
import type { Job, Report } from './search.js';

export interface Words {
  title: string;
  text: string;
}

/** The faults among the moves made by hand, as budgets. */
export function faultsIn(choices: readonly Choice[]): FaultBudgets {
  const kinds = choices.map(({ move }) => ('early' in move ? 'early' : move.kind));
  const counts = FAULT_KINDS.map((kind) => [kind, kinds.filter((each) => each === kind).length]);
  return Object.fromEntries(counts.filter(([, count]) => count));
}

const counted = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

const words = (title: string, ...sentences: (string | false | undefined)[]): Words => ({
  title,
  text: sentences.filter(Boolean).join(' '),
});

const workOf = ({ method }: Job, { count }: Report): string =>
  counted(count, method === 'check' ? 'state' : 'run');

/** What was searched, and what was not. */
function scopeOf(job: Job, report: Report): string {
  const { faults, restrictions = [] } = report;
  const byHand = faultsText(faultsIn(job.leftOut));
  const asked = job.leftOut.some(({ move }) => move.kind === 'application');
  const omitted = [byHand && `the faults (${byHand})`, asked && 'any further requests']
    .filter(Boolean)
    .join(' and ');
  const sentences = [
    `${workOf(job, report)}${job.hasNetwork ? `, with ${faults || 'no faults'}` : ''}.`,
    restrictions.length > 0 && `It searched only runs with ${listOf(restrictions)}.`,
    omitted && `It left out ${omitted} that you made by hand.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** Where the properties differ, which hold and which are open. */
function verdictsOf({ verdicts = {} }: Report): string {
  const list = (label: string, verdict: Verdict): string[] => {
    const names = Object.keys(verdicts).filter((name) => verdicts[name] === verdict);
    return names.length > 0 ? [`${label}: ${names.join(', ')}.`] : [];
  };
  return [...list('Holds', 'holds'), ...list('Undecided', 'incomplete')].join(' ');
}

function progressOf(job: Job, report: Report): Words {
  const { violation, advice } = report;
  const [work, slow] = [workOf(job, report), advice && `This is taking long. ${advice}`];
  if (!violation) {
    const title = job.method === 'check' ? 'Trying every schedule' : 'Trying many seeds';
    return words(title, `${work} so far.`, slow);
  }
  return words(
    `Violated: ${violation.property}`,
    `A counterexample has ${counted(violation.steps, 'step')}.`,
    `Looking for a shorter or a graver one: ${work} so far.`,
    slow,
  );
}

export function wordsOf(job: Job, report: Report): Words {
  const { verdict, violation, trace, isShortest, stopped, advice, error } = report;
  if (error !== undefined) return words('The search failed', error);
  if (!verdict) return progressOf(job, report);
  const [scope, each] = [scopeOf(job, report), verdictsOf(report)];
  if (violation && trace) {
    return words(
      isShortest ? 'A shortest counterexample' : 'A counterexample',
      `It has ${counted(violation.steps, 'step')}${isShortest ? '' : ', and a shorter one may exist'}.`,
      scope,
      each,
    );
  }
  if (violation)
    return words(`Violated: ${violation.property}`, violation.explanation, scope, each);
  if (verdict === 'incomplete') return words('No verdict', scope, each, stopped, advice);
  if (job.method === 'sweep')
    return words('No bug found', scope, 'Other schedules may still have one.');
  const title = report.restrictions?.length
    ? 'No bug in the runs searched'
    : 'No bug in any schedule';
  return words(title, scope, advice);
}
