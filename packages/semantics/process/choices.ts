/** What may happen to a process at any moment: an event from outside, or an answer of a child. */
import type { AnyMachineSnapshot, AnyTransitionDefinition } from 'xstate';
import {
  CHILD_EVENT,
  isCustomAction,
  statesIn,
  transitionsFrom,
  type Message,
} from '../../core/index.js';
import { ACTION, activeStatesOf, enabledTransitions, isBuiltIn } from '../../core/xstate/index.js';
import type { Child } from '../actors/child.js';
import { NONE, type LocalState } from '../host/reaction.js';
import type { Program } from './program.js';

/** The answers that the children of a section may give now. */
export const outcomesIn = ({ children }: LocalState): readonly Message[] =>
  children?.flatMap(({ outcomes }) => outcomes ?? NONE) ?? NONE;

/** The outside events for which an active state has a transition. The others would change nothing. */
export function eventsIn(
  { outside }: Program,
  { snapshot, children }: LocalState,
): readonly Message[] {
  if (!outside || snapshot.status !== 'active') return NONE;
  const own = outside.eventsFor(snapshot);
  return children ? own.concat(children.flatMap((child) => outside.eventsForChild(child))) : own;
}

/** Whether a standalone machine with no timer running is in a state that is not final, and that nothing can leave. */
export function isStuck(program: Program, local: LocalState): boolean {
  const { snapshot, children = NONE } = local;
  const { machine, leftOut, outside } = program;
  if (snapshot.status !== 'active') return false;
  const snapshotAt = (address: unknown): AnyMachineSnapshot =>
    (children.find((child) => child.address === address)?.snapshot ??
      snapshot) as AnyMachineSnapshot;
  const moves = (event: Message): boolean =>
    event.type === CHILD_EVENT.receive
      ? canMove(snapshotAt(event.actor), event.event as Message)
      : canMove(snapshot, outside!.watched(event));
  const answers = ({ outcomes = NONE, parent }: Child): boolean =>
    outcomes.some(
      ({ type, event }) =>
        type !== CHILD_EVENT.send || canMove(snapshotAt(parent), event as Message),
    );
  leftOut.lastRead = undefined;
  if (children.some(answers) || eventsIn(program, local).some(moves)) return false;
  // Unless the events are declared, the application may be sending some straight to a child.
  if (!outside!.isDeclared && children.some(awaitsEvents)) return false;
  // A chart with no transition between states is meant to stay as it is.
  if (
    !statesIn(machine.root)
      .flatMap(transitionsFrom)
      .some(({ target }) => target)
  )
    return false;
  if (leftOut.lastRead)
    throw leftOut.payloadError('No guard lets the machine go on', [leftOut.lastRead]);
  return true;
}

const awaitsEvents = ({ running, machine, snapshot }: Child): boolean =>
  running &&
  machine !== undefined &&
  activeStatesOf(snapshot as AnyMachineSnapshot).some(({ ownEvents }) =>
    ownEvents.some((type: string) => !isBuiltIn(type)),
  );

function canMove(snapshot: AnyMachineSnapshot, event: Message): boolean {
  try {
    return enabledTransitions(snapshot, event).some(changesState);
  } catch {
    // The step that takes this event reports the guard that throws.
    return true;
  }
}

/** A transition that only logs, emits or calls custom actions leaves the machine as it was. */
function changesState({ source, target, actions }: AnyTransitionDefinition): boolean {
  const typeOf = (action: unknown): string => {
    const name = typeof action === 'object' ? (action as { type: string }).type : action;
    const code = typeof name === 'string' ? source.machine.implementations.actions[name] : name;
    return (code as { type?: string } | undefined)?.type ?? '';
  };
  const changes = (type: string): boolean =>
    !isCustomAction(type) && type !== ACTION.log && type !== ACTION.emit;
  return target !== undefined || actions.map(typeOf).some(changes);
}
