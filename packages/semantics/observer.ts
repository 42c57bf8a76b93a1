import type { AnyMachineSnapshot } from 'xstate';
import type { Id, Message, Step } from '../core/index.js';
import type { Reaction, Timer } from './host/reaction.js';

/** Follows a run or a replay. `timers` are those that the section has running afterwards. */
export interface Observer {
  /**
   * A process, or one section of it, starts: at the beginning, and after each recovery. `outputs`
   * are those of its initial entry. After a recovery, that step has them instead.
   */
  started?(
    node: Id,
    section: string | undefined,
    snapshot: AnyMachineSnapshot,
    timers?: readonly Timer[],
    children?: Reaction['children'],
    outputs?: readonly Message[],
  ): void;
  /** A step was taken. There is a reaction if a machine was given an event. */
  stepped?(step: Step, reaction: Reaction | undefined, timers?: readonly Timer[]): void;
}
