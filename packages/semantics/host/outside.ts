import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode } from 'xstate';
import { CHILD_EVENT, matchesEvent, type Message, type Standalone } from '../../core/index.js';
import { activeStatesOf, isBuiltIn } from '../../core/xstate/index.js';
import type { Child } from '../actors/child.js';
import type { LeftOut } from './left-out.js';

const isHandled = (snapshot: AnyMachineSnapshot, { type }: Message): boolean =>
  activeStatesOf(snapshot).some((state) =>
    [...state.transitions.keys()].some((key) => matchesEvent(key, type)),
  );

/** The application around a standalone machine: the input and the events that it gives. */
export class Outside {
  readonly isDeclared: boolean;
  readonly events: readonly Message[];
  private readonly byStates = new WeakMap<AnyStateNode[], readonly Message[]>();

  constructor(
    machine: AnyStateMachine,
    private readonly declared: Standalone,
    private readonly leftOut: LeftOut,
  ) {
    this.isDeclared = declared.events !== undefined;
    this.events =
      declared.events ??
      (machine.events as string[])
        .filter((type) => !isBuiltIn(type))
        .map((type) => ({ type: type.replace(/\*$/, 'any') }));
  }

  get input(): unknown {
    return this.declared.input ?? this.leftOut.watchInput();
  }

  eventsFor(snapshot: AnyMachineSnapshot): readonly Message[] {
    let events = this.byStates.get(activeStatesOf(snapshot));
    if (!events) {
      events = this.events.filter((event) => isHandled(snapshot, event));
      this.byStates.set(activeStatesOf(snapshot), events);
    }
    return events;
  }

  eventsForChild({ name, address: actor, running, machine, snapshot }: Child): Message[] {
    const events = (running && this.declared.childEvents?.[name]) || [];
    return events
      .filter((event) => !machine || isHandled(snapshot as AnyMachineSnapshot, event))
      .map((event) => ({ type: CHILD_EVENT.receive, actor, event }));
  }

  /** If nobody has declared the event, a copy that notes what the machine tries to read from it. */
  watched(event: Message): Message {
    if (this.isDeclared) return event;
    for (const key in event) if (key !== 'type') return event;
    return this.leftOut.watchEvent(event.type);
  }
}
