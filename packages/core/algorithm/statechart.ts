import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';

/** A state and everything inside it, in the order written. */
export const statesIn = (state: AnyStateNode): AnyStateNode[] => [
  state,
  ...Object.values(state.states).flatMap(statesIn),
];

/** The transitions written on one state, `after` and `always` included. */
export const transitionsFrom = (state: AnyStateNode): AnyTransitionDefinition[] => [
  ...[...state.transitions.values()].flat(),
  ...(state.always ?? []),
];

export const handles = (machine: AnyStateMachine, type: string): boolean =>
  machine.events.includes(type) || machine.events.includes('*');

/** Whether two state values of one chart are equal. */
export function sameState(a: StateValue | undefined, b: StateValue | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  for (const key in a) if (!sameState(a[key], b[key])) return false;
  return true;
}

/** A state value as text: `wanting`, `electing.awaitingAnswer`, `requester.idle, arbiter.free`. */
export const stateName = (value: StateValue): string => leafPaths(value).join(', ') || 'running';

function leafPaths(value: StateValue): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value).flatMap(([key, inner]) => {
    const paths = leafPaths(inner ?? {});
    return paths.length > 0 ? paths.map((path) => `${key}.${path}`) : [key];
  });
}

/** The name of the delay in XState's id for a timer, `xstate.after.NAME.STATE`. */
export const timerName = (timer: string): string =>
  /^xstate\.after\.([^.]+)\./.exec(timer)?.[1] ?? timer;
