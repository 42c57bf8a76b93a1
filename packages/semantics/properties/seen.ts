/** What machines have been seen to do, in any run or search so far. A verdict is qualified by it. */
import type { AnyStateMachine } from 'xstate';
import type { Algorithm } from '../../core/index.js';

/** The machines that have sent a message to their own process. */
export const selfSenders = new WeakSet<AnyStateMachine>();

const heardTypes = new WeakMap<object, Set<string>>();

/** The types of event that a monitor has heard from an algorithm's machines. */
export function typesHeardFrom({ roles, machine }: Algorithm): Set<string> {
  const key = roles ?? machine!;
  return heardTypes.get(key) ?? heardTypes.set(key, new Set()).get(key)!;
}
