import type { AnyStateMachine } from 'xstate';
import { fieldsOf } from '../../core/xstate/index.js';

/** The user's functions that a guard or a built-in action calls in a step. */
export function functionsOf(
  rule: unknown,
  machine: AnyStateMachine,
  kind: 'guards' | 'actions' = 'guards',
): object[] {
  const named = (name: string): object[] =>
    functionsOf(machine.implementations[kind][name], machine, kind);
  if (typeof rule === 'string') return named(rule);
  if (!rule) return [];
  const { type, guards, assignment, collect, event, stateValue } = fieldsOf(rule) as ReturnType<
    typeof fieldsOf
  > & { collect?: unknown };
  if (typeof rule !== 'function') return type === undefined ? [] : named(type);
  if (guards) return guards.flatMap((guard) => functionsOf(guard, machine));
  if (kind === 'guards')
    return stateValue === undefined && !('isPlaceholder' in rule) ? [rule] : [];
  return [assignment, ...Object.values(assignment ?? {}), collect, event].filter(
    (code) => typeof code === 'function',
  );
}
