/** The compile-time check that every message which one role sends is one that some role receives. */
import type { AnyStateMachine, EmittedFrom, EventFromLogic } from 'xstate';
import type { Id } from '../contract.js';

type Sent<Machine> = Machine extends AnyStateMachine
  ? Extract<EmittedFrom<Machine>, { type: 'send'; message: unknown }>['message']
  : never;

type Received<Machine> = Machine extends AnyStateMachine ? EventFromLogic<Machine> : never;

/** The types of the messages that fit no event. A machine that leaves its messages untyped passes. */
type Unreceived<Message, Event> = Message extends { type: infer Type extends string }
  ? string extends Type
    ? never
    : Message & { from: Id } extends Event
      ? never
      : Type
  : never;

export type AllReceived<
  Machine,
  Types extends string = Unreceived<Sent<Machine>, Received<Machine>>,
> = [Types] extends [never]
  ? unknown
  : `no role receives ${Types} with the fields that it is sent with`;
