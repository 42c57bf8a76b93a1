/** The charts of all roles as one drawing. */
import type { AnyStateMachine } from 'xstate';
import type { Role } from '../../core/index.js';
import { createMachine } from '../../core/xstate/index.js';

/** A copy of a machine's config in which every id, and every target by id, has a prefix. */
function withPrefix(value: unknown, prefix: string, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => withPrefix(item, prefix, key));
  if (typeof value === 'string') {
    if (key === 'id') return prefix + value;
    return value.startsWith('#') && key !== 'description' ? `#${prefix}${value.slice(1)}` : value;
  }
  if (typeof value !== 'object' || value === null || key === 'src' || key === 'params')
    return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, withPrefix(inner, prefix, name)]),
  );
}

/** A machine that is only for drawing, whose parallel regions are the roles. Their ids may clash. */
export function sideBySide(id: string, roles: Readonly<Record<string, Role>>): AnyStateMachine {
  const regions = Object.entries(roles).map(([role, { machine }]) => [
    role,
    withPrefix({ ...machine.config, id: machine.id, context: undefined }, `${role}:`),
  ]);
  return createMachine({ id, type: 'parallel', states: Object.fromEntries(regions) });
}
