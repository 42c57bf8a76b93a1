import type { AnyMachineSnapshot } from 'xstate';
import type { Id } from '../core/contract.js';
import type { Reaction } from './host.js';
import type { Step } from '../core/trace/trace.js';

/** Follows a run or a replay. Stories, inspectors and the lab are observers. */
export interface Observer {
  /** A process, or one section of it, starts: at the beginning, and after each recovery. */
  started?(node: Id, section: string | undefined, snapshot: AnyMachineSnapshot): void;
  /** A step was taken. There is a reaction if a machine was given an event. */
  stepped?(step: Step, reaction: Reaction | undefined): void;
}
