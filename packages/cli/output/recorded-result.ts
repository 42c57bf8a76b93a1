/** What `run` reports of a trace that cannot be replayed, as far as its steps tell. */
import type { Algorithm, Id, Trace } from '../../core/index.js';
import { measure, type Ending, type Result } from '../../sim/index.js';

/** Whom each live process names at the end. Empty unless some process has ever named a leader. */
function leadersOf({ initial, steps }: Trace): Result['leaders'] {
  if (!steps.some(({ leader }) => leader !== undefined)) return {};
  const leaders = new Map<Id, Id | null>(initial.map(({ node }) => [node, null]));
  for (const step of steps) {
    if (!('node' in step)) continue;
    if (step.kind === 'crash') leaders.delete(step.node);
    if (step.kind === 'recover' || step.kind === 'restart') leaders.set(step.node, null);
    if (step.leader !== undefined) leaders.set(step.node, step.leader);
  }
  return Object.fromEntries(leaders);
}

function endingOf(
  { endless }: Algorithm,
  { scenario, verdict, violation }: Trace,
): Ending | undefined {
  if (violation?.kind === 'safety') return 'unsafe';
  if (violation) return violation.cycleStart === undefined ? 'quiet' : undefined;
  const isLimited = Object.keys(scenario.until).length > 0;
  if (verdict === 'incomplete') return isLimited ? 'until' : undefined;
  if (!endless) return 'quiet';
  return isLimited ? 'until' : 'settled';
}

/** Only the properties can tell when a run converged, so that is always null. */
export function recordedResult(algorithm: Algorithm, trace: Trace): Result {
  const { steps, verdict, violation } = trace;
  return {
    verdict,
    ending: endingOf(algorithm, trace),
    violation,
    time: steps.at(-1)?.time ?? 0,
    steps: steps.length,
    ...measure(steps, algorithm),
    leaders: leadersOf(trace),
    convergedAt: null,
  };
}
