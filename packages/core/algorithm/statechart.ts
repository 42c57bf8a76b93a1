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

/** Whether a key of `on`, which may be `*` or `mouse.*`, is for this type of event. */
export const matchesEvent = (key: string, type: string): boolean =>
  key === type || key === '*' || (key.endsWith('.*') && `${type}.`.startsWith(key.slice(0, -1)));

export const handles = (machine: AnyStateMachine, type: string): boolean =>
  machine.events.includes(type) || machine.events.some((key: string) => matchesEvent(key, type));

/** XState's own actions are `xstate.assign` and the like, and those of `protocol` are `quorate.action`. */
export const isCustomAction = (type: string): boolean =>
  !type.startsWith('xstate.') && type !== 'quorate.action';

/** A machine, and every machine that it names in `setup` or invokes, at any depth. */
export function machinesIn(machine: AnyStateMachine): AnyStateMachine[] {
  const machines = new Set([machine]);
  for (const { root, implementations } of machines) {
    const inline = statesIn(root).flatMap(({ config }) =>
      [config.invoke ?? []].flat().map(({ src }) => src),
    );
    for (const logic of [...Object.values(implementations.actors), ...inline]) {
      if ('root' in Object(logic)) machines.add(logic as AnyStateMachine);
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

/** The name of the delay in XState's id for a timer, `xstate.after.NAME.STATE`. A child's address stays. */
export const timerName = (timer: string): string =>
  timer.replace(/(^|\/)xstate\.after\.([^.]+)\..*/s, '$1$2');

/** An invocation that was given no id goes by the name of its state. */
export const writtenId = (id: string): string => id.replace(/^\d+\.(.*\.)?/, '');

/** An event's type, with XState's own as a chart has them: `always`, `onDone`, `onError save`. */
export function eventName(type: string): string {
  const [, kind, id] = /^xstate\.(done\.actor|error\.actor|snapshot)\.(.*)/s.exec(type) ?? [];
  if (!kind) return type.startsWith('xstate.done.state.') ? 'onDone' : type || 'always';
  const key = { d: 'onDone', e: 'onError', s: 'onSnapshot' }[kind[0]]!;
  return /^\d+\./.test(id) ? key : `${key} ${id}`;
}
