import type { AnyStateMachine } from 'xstate';
import { machinesIn, statesIn, transitionsFrom } from '../../core/index.js';
import { guardErrorDuring, isGuardError } from '../../core/xstate/index.js';
import type { LocalState } from './reaction.js';

/**
 * XState replaces a guard's error by one without its stack. This repeats a failed step with every
 * guard wrapped, and makes the guard's own error, which knows its file and line, the `cause`.
 */
export function recoverGuardError(
  error: unknown,
  machine: AnyStateMachine,
  before: LocalState | undefined,
  repeat: () => void,
): void {
  if (!isGuardError(error)) return;
  const machines = [
    ...machinesIn(machine),
    ...(before?.children ?? []).flatMap((child) => child.machine ?? []),
  ];
  const transitions = [...new Set(machines)].flatMap(({ root }) =>
    statesIn(root).flatMap(transitionsFrom),
  );
  const thrown = guardErrorDuring(transitions, repeat);
  if (thrown) Object.assign(error as Error, { cause: thrown });
}
