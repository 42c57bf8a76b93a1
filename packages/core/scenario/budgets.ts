/** Fault budgets: `crash: 1` for any process, `'crash:acceptor': 1` for a role, `'crash:P2': 1` for one. */
import { processName, type Id, type RoleMembers } from '../contract.js';
import { integer, oneOf, ScenarioError } from './errors.js';
import {
  FAULT_KINDS,
  SCENARIO_LIMITS,
  type FaultBudgets,
  type FaultKind,
  type ResolvedScenario,
} from './scenario.js';

export interface Budget {
  readonly kind: FaultKind;
  readonly count: number;
  /** Whom it may strike. A loss or a duplicate strikes a message to one of them. By default, anyone. */
  readonly targets?: readonly Id[];
}

type Members = { nodes: readonly Id[]; roles?: RoleMembers };

function parseKey(key: string, { nodes, roles = {} }: Members): Omit<Budget, 'count'> {
  const [, kind, target] = /^([^:]*)(?::(.*))?$/s.exec(key) as unknown as [
    string,
    FaultKind,
    string?,
  ];
  const path = ['faults', key];
  oneOf(path, kind, [...FAULT_KINDS, 'reorder'], 'fault');
  if (target === undefined) return { kind };
  if (kind === 'heal' || !FAULT_KINDS.includes(kind)) {
    throw new ScenarioError(path, `"${kind}" concerns the whole network, so it has no target.`);
  }
  if (Object.hasOwn(roles, target)) return { kind, targets: roles[target] };
  const id = nodes.find((each) => processName(each) === target.toUpperCase());
  if (id !== undefined) return { kind, targets: [id] };
  const names = Object.keys(roles).join(', ');
  const choices = `${names ? `a role (${names}) or ` : ''}a process, such as ${processName(nodes.at(-1)!)}`;
  throw new ScenarioError(path, `there is no role or process "${target}". Name ${choices}.`);
}

/** Checks the budgets, drops those of 0, and puts the rest in the order of `FAULT_KINDS`. */
export function resolveFaults(faults: FaultBudgets, members: Members): FaultBudgets {
  const kinds = Object.keys(faults).map((key) => [key, parseKey(key, members).kind] as const);
  const budgets: Record<string, number> = {};
  for (const kind of FAULT_KINDS) {
    for (const [key] of kinds.filter(([, other]) => other === kind)) {
      const count = integer(
        ['faults', key],
        faults[key as FaultKind] ?? 0,
        0,
        SCENARIO_LIMITS.faults,
      );
      if (count > 0) budgets[key] = count;
    }
  }
  return faults.reorder ? { ...budgets, reorder: true } : budgets;
}

export const budgetsOf = (scenario: ResolvedScenario): Budget[] =>
  Object.entries(scenario.faults).flatMap(([key, count]) =>
    typeof count === 'number' ? { ...parseKey(key, scenario), count } : [],
  );
