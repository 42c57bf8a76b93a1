/** Who takes part in a scenario, and in which role. */
import { familyOf, type Algorithm } from '../algorithm/algorithm.js';
import { handles } from '../algorithm/statechart.js';
import { processName, type Id, type RoleMembers } from '../contract.js';
import { integer, ScenarioError } from './errors.js';
import { SCENARIO_LIMITS as LIMITS, type Scenario } from './scenario.js';

const DEFAULT_NODES = 3;

const isCounts = (nodes: Scenario['nodes']): nodes is Readonly<Record<string, number>> =>
  typeof nodes === 'object' && nodes !== null && !Array.isArray(nodes);

export function resolveMembers(
  algorithm: Algorithm,
  given: Scenario,
): { nodes: readonly Id[]; roles?: RoleMembers } {
  if (algorithm.roles) return resolveRoles(algorithm, given);
  const listed = typeof given.requests === 'object' ? given.requests.length : undefined;
  const nodes = given.nodes ?? listed ?? algorithm.defaults?.nodes ?? DEFAULT_NODES;
  if (isCounts(nodes) || given.roles) {
    const reason = `"${algorithm.name}" has no roles. Give a number of processes, or their ids.`;
    throw new ScenarioError([given.roles ? 'roles' : 'nodes'], reason);
  }
  const count = integer(['nodes'], Array.isArray(nodes) ? nodes.length : nodes, 1, LIMITS.nodes);
  if (typeof nodes === 'number') return { nodes: idsFrom(1, count) };
  nodes.forEach((id, index) => {
    integer(['nodes', index], id, 1, Number.MAX_SAFE_INTEGER);
    if (nodes.indexOf(id) < index) {
      throw new ScenarioError(['nodes', index], `${processName(id)} is listed twice.`);
    }
  });
  return { nodes: [...nodes] };
}

const idsFrom = (first: Id, count: number): Id[] =>
  Array.from({ length: count }, (_, index) => first + index);

/** Ids run from 1 in the order of the roles. A resolved scenario gives its counts through `roles`. */
function resolveRoles(algorithm: Algorithm, given: Scenario): { nodes: Id[]; roles: RoleMembers } {
  const declared = Object.entries(algorithm.roles!);
  const example = declared.map(([name, { count }]) => `${name}=${count}`).join(',');
  const key = isCounts(given.nodes) ? 'nodes' : 'roles';
  const recorded = Object.entries(given.roles ?? {}).map(([name, ids]) => [name, ids?.length]);
  const counts = { ...Object.fromEntries(recorded), ...(isCounts(given.nodes) && given.nodes) };
  const unknown = Object.keys(counts).find((name) => !Object.hasOwn(algorithm.roles!, name));
  if (unknown !== undefined) {
    const names = declared.map(([name]) => name).join(', ');
    throw new ScenarioError(
      [key, unknown],
      `there is no role "${unknown}". The roles are: ${names}.`,
    );
  }
  const roles: Record<string, Id[]> = {};
  let total = 0;
  for (const [name, { count: usual, max = LIMITS.nodes }] of declared) {
    const count = counts[name] ?? usual;
    if (!Number.isInteger(count) || count < 1 || count > max) {
      const allowed =
        max === 1 ? 'exactly 1 process' : `1 to ${max.toLocaleString('en')} processes`;
      const reason = `the role "${name}" has ${allowed}, not ${String(count)}. The default is ${example}.`;
      throw new ScenarioError([key, name], reason);
    }
    roles[name] = idsFrom(total + 1, count);
    total += roles[name].length;
  }
  const nodes = idsFrom(1, integer(['nodes'], total, 1, LIMITS.nodes));
  const repeated = Array.isArray(given.nodes)
    ? String(given.nodes) === String(nodes)
    : given.nodes === total;
  if (given.nodes === undefined || key === 'nodes' || repeated) return { nodes, roles };
  throw new ScenarioError(
    ['nodes'],
    `"${algorithm.name}" has roles, so give a count for each, such as ${example}.`,
  );
}

/** The processes of the roles that handle the family's request, or else everyone. */
export function defaultRequesters(
  algorithm: Algorithm,
  members: readonly Id[],
  roles: RoleMembers | undefined,
): readonly Id[] {
  const { request } = familyOf(algorithm);
  const handling = Object.entries(roles ?? {}).flatMap(([role, ids]) => {
    const type =
      typeof request === 'function'
        ? request({ id: ids[0], members, role, roles }, 0).type
        : request;
    return type !== undefined && handles(algorithm.roles![role].machine, type) ? ids : [];
  });
  return handling.length > 0 ? handling : members;
}
