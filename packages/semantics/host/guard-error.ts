import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, MachineContext } from 'xstate';
import { evaluateGuard } from 'xstate/guards';
import { machinesIn, statesIn, transitionsFrom } from '../../core/index.js';
import type { LocalState } from './reaction.js';

type GuardArgs = { context: MachineContext; event: AnyEventObject };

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
  if (!/^Unable to evaluate guard/.test(Object(error).message)) return;
  const machines = [
    ...machinesIn(machine),
    ...(before?.children ?? []).flatMap((child) => child.machine ?? []),
  ];
  const guarded = [...new Set(machines)]
    .flatMap((machine) => statesIn(machine.root).flatMap(transitionsFrom))
    .flatMap((transition) => (transition.guard ? { transition, guard: transition.guard } : []));
  let thrown: unknown;
  for (const { transition, guard } of guarded) {
    const check = (snapshot: AnyMachineSnapshot, { context, event }: GuardArgs): boolean => {
      try {
        return evaluateGuard(guard, context, event, snapshot);
      } catch (error) {
        throw (thrown = error);
      }
    };
    transition.guard = Object.assign(() => false, { check });
  }
  try {
    repeat();
  } finally {
    for (const { transition, guard } of guarded) transition.guard = guard;
  }
  if (thrown) Object.assign(error as Error, { cause: thrown });
}
