/** Checks the `members` that a user gives, and numbers them. */
import { QuorateError, suggest, type Algorithm } from '../core/index.js';
import { quote } from './problems.js';

export const ID_LENGTH_MAX = 256;
const MEMBERS_MAX = 64;

/** Every node's name, or for an algorithm with roles, the names of each role. */
export type Members = readonly string[] | Readonly<Record<string, readonly string[]>>;

function checkList(where: string, path: string, list: unknown): string[] {
  if (!Array.isArray(list)) throw new QuorateError(`${where}: ${path} must be a list of names.`);
  if (list.length > MEMBERS_MAX) {
    throw new QuorateError(`${where}: ${list.length} members are more than ${MEMBERS_MAX}.`);
  }
  for (const [index, member] of list.entries()) {
    if (typeof member === 'string' && member.length <= ID_LENGTH_MAX) continue;
    const wanted = `text of at most ${ID_LENGTH_MAX} characters`;
    throw new QuorateError(`${where}: ${path}[${index}] must be ${wanted}.`);
  }
  return list.toSorted();
}

function listsByRole(where: string, { name, roles }: Algorithm, members: Members): string[][] {
  const names = Object.keys(roles!);
  const usage = `Give members as { ${names.map((role) => `${role}: […]`).join(', ')} }.`;
  if (Array.isArray(members)) throw new QuorateError(`${where}: "${name}" has roles. ${usage}`);
  const unknown = Object.keys(members).find((role) => !names.includes(role));
  if (unknown !== undefined) {
    throw new QuorateError(`${where}: "${name}" has no role ${quote(unknown)}. ${usage}`);
  }
  return names.map((role) => {
    const list = checkList(where, `members.${role}`, members[role as keyof Members] ?? []);
    if (list.length > 0) return list;
    throw new QuorateError(`${where}: the role "${role}" has no member. ${usage}`);
  });
}

/** The names in the order of their ids in the chart: role by role, and sorted within a role. */
export function resolveMembers(
  where: string,
  algorithm: Algorithm,
  id: string | undefined,
  given: Members | undefined,
): { members: string[]; nodes: number | Record<string, number> } {
  const { name, roles } = algorithm;
  if (id === undefined || given === undefined) {
    throw new QuorateError(
      `${where} needs an id and a list, as in { id: 'a', members: ['a', 'b', 'c'] }.`,
    );
  }
  if (!roles && !Array.isArray(given)) {
    throw new QuorateError(`${where}: "${name}" has no roles, so "members" is a list of names.`);
  }
  const lists = roles ? listsByRole(where, algorithm, given) : [checkList(where, 'members', given)];
  const members = lists.flat();
  checkList(where, 'members', members);
  const twice = members.find((member, index) => members.indexOf(member) < index);
  if (twice !== undefined) {
    throw new QuorateError(`${where}: the member ${quote(twice)} is listed twice.`);
  }
  if (!members.includes(id)) {
    const hint = suggest(id, members);
    throw new QuorateError(`${where}: ${quote(id)} is not among the members. ${hint}`);
  }
  const counts = Object.keys(roles ?? {}).map((role, nth) => [role, lists[nth].length]);
  return { members, nodes: roles ? Object.fromEntries(counts) : members.length };
}
