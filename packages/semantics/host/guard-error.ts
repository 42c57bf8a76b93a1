import type { AnyEventObject, AnyMachineSnapshot, AnyStateMachine, MachineContext } from 'xstate';
import { evaluateGuard } from 'xstate/guards';
import { statesIn, transitionsFrom } from '../../core/index.js';

type GuardArgs = { context: MachineContext; event: AnyEventObject };

/**
 * XState replaces a guard's error by one without its stack. This repeats a failed step with every
 * guard wrapped, and returns the guard's own error, which knows its file and line.
 */
export function errorOfGuard(machines: readonly AnyStateMachine[], repeat: () => void): unknown {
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
  return thrown;
}
