import { processNamer, type Algorithm, type ResolvedScenario } from '../core/index.js';
import { counted } from '../core/format-number.js';

/** `5 processes, delay 1..10, seed 1`, and whatever else is not the default. */
export function describeScenario(
  { nodes, roles, down, delay, faults, serial, seed, forever }: ResolvedScenario,
  show = { seed: true },
): string {
  const budgets = Object.entries(faults).map(([kind, n]) => (n === true ? kind : `${kind}=${n}`));
  const parts = [
    roles
      ? Object.entries(roles)
          .map(([role, ids]) => `${role}=${ids.length}`)
          .join(',')
      : counted(nodes.length, 'process', 'processes'),
    down.length > 0 &&
      `${down.length > 3 ? down.length : down.map(processNamer({ roles })).join(' and ')} down`,
    `delay ${delay.min === delay.max ? delay.min : `${delay.min}..${delay.max}`}`,
    forever && 'endless requests',
    serial && 'one message at a time',
    budgets.length > 0 && `faults ${budgets.join(',')}`,
    show.seed && `seed ${seed}`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** The first line of a result. `events` limits a plain machine's outside events, if anything does. */
export function headingOf(
  { name, standalone }: Algorithm,
  scenario: ResolvedScenario,
  { seed, events }: { seed: boolean; events: boolean },
): string {
  if (!standalone) return `${name}: ${describeScenario(scenario, { seed })}`;
  const count = scenario.requests[0] + scenario.script.length;
  const limit =
    events && !scenario.forever
      ? `up to ${counted(count, 'outside event')}`
      : 'any number of outside events';
  return `${name}: ${limit}${seed ? `, seed ${scenario.seed}` : ''}`;
}
