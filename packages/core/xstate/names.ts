/** The event types, action types and ids that XState makes up. */

export const INIT_EVENT = 'xstate.init';
export const ROUTE_EVENT = 'xstate.route';
export const STOP_EVENT = 'xstate.stop';

/** The types of the built-in actions. `protocol` is that of the actions which `protocol` makes. */
export const ACTION = {
  assign: 'xstate.assign',
  cancel: 'xstate.cancel',
  emit: 'xstate.emit',
  log: 'xstate.log',
  raise: 'xstate.raise',
  protocol: 'quorate.action',
} as const;

/** Whether XState gave this name: to an event, to an action, or to an actor that is invoked inline. */
export const isBuiltIn = (name: string): boolean => name.startsWith('xstate.');

/** A built-in action's type as a chart has it, such as `assign`. */
export const builtInName = (type: string): string => type.replace(/^xstate\./, '');

export const isCustomAction = (type: string): boolean =>
  !isBuiltIn(type) && type !== ACTION.protocol;

/** Whether it is the event or the id of an `after`, with or without a child's address before it. */
export const isAfter = (name: string): boolean =>
  name.startsWith('xstate.after.') || name.includes('/xstate.after.');

/** The name of the delay in XState's id for a timer, `xstate.after.NAME.STATE`. A child's address stays. */
export const timerName = (timer: string): string =>
  timer.replace(/(^|\/)xstate\.after\.([^.]+)\..*/s, '$1$2');

/** The type of the event that a state's `onDone` handles. */
export const stateDoneEvent = (stateId: string): string => `xstate.done.state.${stateId}`;

/** Whether it is the id of an invocation that was given none, such as `0.machine.state`. */
export const isGeneratedId = (id: string): boolean => /^\d+\./.test(id);

/** An invocation that was given no id goes by the name of its state. */
export const writtenId = (id: string): string => id.replace(/^\d+\.(.*\.)?/, '');

const HANDLERS = { d: 'onDone', e: 'onError', s: 'onSnapshot' } as const;

/** For an event that tells a parent about its child: the key that handles it, and the child's id. */
export function childNotice(
  type: string,
): { handler: 'onDone' | 'onError' | 'onSnapshot'; id: string } | undefined {
  const match = isBuiltIn(type) && /^xstate\.(done\.actor|error\.actor|snapshot)\.(.*)/s.exec(type);
  return match ? { handler: HANDLERS[match[1][0] as 'd'], id: match[2] } : undefined;
}

/** The types of the events that an invocation's `onDone` and `onError` handle. */
export const childDoneEvent = (id: string): string => `xstate.done.actor.${id}`;
export const childErrorEvent = (id: string): string => `xstate.error.actor.${id}`;

export const isChildDone = (type: string): boolean => type.startsWith('xstate.done.actor.');
export const isChildError = (type: string): boolean => type.startsWith('xstate.error.actor.');

/** An event's type, with XState's own as a chart has them: `always`, `onDone`, `onError save`. */
export function eventName(type: string): string {
  const notice = childNotice(type);
  if (!notice) return type.startsWith(stateDoneEvent('')) ? 'onDone' : type || 'always';
  return isGeneratedId(notice.id) ? notice.handler : `${notice.handler} ${notice.id}`;
}
