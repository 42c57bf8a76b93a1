import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { isMachine } from '../xstate/index.js';

export { eventName, isCustomAction, timerName, writtenId } from '../xstate/index.js';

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

/** Whether a key of `on`, which may be `*` or `mouse.*`, is for this type of event. */
export const matchesEvent = (key: string, type: string): boolean =>
  key === type || key === '*' || (key.endsWith('.*') && `${type}.`.startsWith(key.slice(0, -1)));

export const handles = (machine: AnyStateMachine, type: string): boolean =>
  machine.root.transitions.has(type) ||
  machine.events.includes(type) ||
  machine.events.some((key: string) => matchesEvent(key, type));

/** A machine, and every machine that it names in `setup` or invokes, at any depth. */
export function machinesIn(machine: AnyStateMachine): AnyStateMachine[] {
  const machines = new Set([machine]);
  for (const { root, implementations } of machines) {
    const inline = statesIn(root).flatMap(({ config }) =>
      [config.invoke ?? []].flat().map(({ src }) => src),
    );
    for (const logic of [...Object.values(implementations.actors), ...inline]) {
      if (isMachine(logic)) machines.add(logic);
    }
  }
  return [...machines];
}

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
