/** The words for a search's result. The command and the lab both show these, and no others. */
import { counted, formatNumber } from '../../core/format-number.js';
import type { Algorithm } from '../../core/index.js';
import { headingOf } from '../../render/scenario-summary.js';
import type { CheckOptions, CheckResult } from '../check.js';
import { machineRemarks } from '../machine/text.js';
import type { SweepResult } from '../sweep/sweep.js';

export interface VerdictText {
  /** What was searched: the size, the delays and the faults. */
  heading: string;
  /** What to say if the verdict is `holds`. */
  holds: string;
  /** What to call the counterexample, if there is one. */
  counterexample: string;
  /** Shown below any verdict. A remark of several lines is a title and a list. */
  remarks: string[];
}

const LISTED_MAX = 12;
const VERDICT_MARKS = { holds: '✓', violated: '✗', incomplete: '?' } as const;

/** The runs that the verdict is limited to. Each phrase follows "in every schedule with". */
function restrictionsOf(result: CheckResult): string[] {
  const { bounds, punctual, scenario } = result;
  return [
    ...Object.entries(bounds).map(([name, max]) => `${name} ≤ ${max}`),
    ...(punctual ? ['every message taking exactly the longest delay'] : []),
    ...(scenario.partialSends === false ? ['crashes only between steps'] : []),
    ...result.restrictions,
  ];
}

export function listed(title: string, names: readonly string[]): string[] {
  const more = names.length - LISTED_MAX;
  const lines = [...names.slice(0, LISTED_MAX), ...(more > 0 ? [`and ${more} more`] : [])];
  return names.length > 0 ? [[title, ...lines].join('\n- ')] : [];
}

function messagesOf({ messages, violation }: CheckResult | SweepResult): string[] {
  if (!messages?.max || violation) return [];
  const least = messages.min < messages.max ? `from ${formatNumber(messages.min)} to ` : '';
  return [`The sampled runs sent ${least}${counted(messages.max, 'message')} each.`];
}

function remarksOn(result: CheckResult, { safety }: CheckOptions): string[] {
  const { verdict, verdicts, states, seconds, unreached, counters, advice, stopped } = result;
  const holds = verdict === 'holds';
  const each = Object.entries(verdicts).map(
    ([name, { verdict }]) => `${VERDICT_MARKS[verdict]} ${name}: ${verdict}`,
  );
  const restrictions = restrictionsOf(result);
  return [
    stopped?.explanation,
    !holds && each.length > 1 && each,
    verdict === 'incomplete' &&
      restrictions.length > 0 &&
      `It searched only runs with ${restrictions.join(' and ')}.`,
    `${counted(states, 'state')} in ${formatNumber(seconds)} s.`,
    counters.length > 0 &&
      `As declared, only the differences between ${counters.join(', ')} counted.`,
    messagesOf(result),
    result.remarks,
    advice,
    machineRemarks(result),
    holds && safety && 'Starvation cycles were not looked for.',
    verdict !== 'violated' && listed('States never reached:', unreached.states),
    holds && listed('Transitions never taken:', unreached.transitions),
  ].flatMap((remark) => remark || []);
}

/** `asked` is what `check` was given. */
export function describeCheck(
  algorithm: Algorithm,
  asked: CheckOptions,
  result: CheckResult,
): VerdictText {
  const { scenario, properties, shortest } = result;
  const events = asked.requests !== undefined || scenario.script.length > 0;
  const restrictions = restrictionsOf(result);
  const scope = restrictions.length > 0 ? ` with ${restrictions.join(' and ')}` : '';
  return {
    heading: headingOf(algorithm, scenario, { seed: false, events }),
    holds: `Holds in every schedule${scope}: ${properties.join(', ') || 'no machine fails'}.`,
    counterexample: shortest ? 'A shortest counterexample' : 'A counterexample',
    remarks: remarksOn(result, asked),
  };
}

export function describeSweep(algorithm: Algorithm, result: SweepResult): VerdictText {
  const { scenario, runs, steps, seconds, seed, stopped, restrictions } = result;
  const scope = restrictions.length > 0 ? `, with ${restrictions.join(' and ')}` : '';
  return {
    heading: headingOf(algorithm, scenario, { seed: false, events: true }),
    holds: `No run broke a property${scope}. Only "quorate check" covers every schedule.`,
    counterexample: `Seed ${seed} fails. It shrinks to this run`,
    remarks: [
      ...(stopped ? [stopped.explanation] : []),
      `${counted(runs, 'run')} and ${counted(steps, 'step')} in ${formatNumber(seconds)} s.`,
      ...messagesOf(result),
      ...(result.violation ? [] : listed('States that no run reached:', result.unreached.states)),
      ...(result.violation
        ? []
        : listed('Transitions that no run took:', result.unreached.transitions)),
    ],
  };
}
