import type { AnyActorRef, AnyMachineSnapshot, AnyStateMachine, Snapshot } from 'xstate';
import type { Message } from '../../core/index.js';

export type ChildSnapshot = Snapshot<unknown> &
  Partial<Pick<AnyMachineSnapshot, 'value' | 'context' | 'tags' | 'children' | 'historyValue'>> & {
    input?: unknown;
  };

/** An actor that a process has invoked or spawned, as it is between two steps. */
export interface Child {
  /** The ids on the way down to it, as in `cart/save`. It is unique within the process. */
  readonly address: string;
  /** The address of its parent. That of the process itself is empty. */
  readonly parent: string;
  /** Its name in `setup`, or else its id. */
  readonly name: string;
  readonly actor: AnyActorRef;
  readonly snapshot: ChildSnapshot;
  /** Its chart, if it is a machine. */
  readonly machine: AnyStateMachine | undefined;
  /** One that has ended is kept for as long as something refers to it. */
  readonly running: boolean;
  /** The id under which `system.get` finds it now. */
  readonly systemId: string | undefined;
  /** If it stands in for a real effect: the events by which it may answer. */
  readonly outcomes: readonly Message[] | undefined;
}

/** An event that one actor of a process sent to another. The ends are addresses. */
export interface Relay {
  readonly from: string;
  readonly to: string;
  readonly event: Message;
}
