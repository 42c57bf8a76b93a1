import { processNamer, type ResolvedScenario } from '../../core/index.js';
import { counted } from './output.js';

/** `5 processes, delay 1..10, seed 1`, and whatever else is not the default. */
export function describeScenario(
  { nodes, roles, down, delay, faults, serial, seed }: ResolvedScenario,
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
    serial && 'one message at a time',
    budgets.length > 0 && `faults ${budgets.join(',')}`,
    show.seed && `seed ${seed}`,
  ];
  return parts.filter(Boolean).join(', ');
}
