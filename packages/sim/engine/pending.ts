import type { Operation, Message, ScheduledFault } from '../../core/index.js';
import type { Send, Timer } from '../../semantics/index.js';
import type { Due } from './event-queue.js';

/** Processes and sections are known here by their index. */
interface AtProcess extends Due {
  readonly node: number;
  readonly section: number;
}

/** A message in flight to `node`. */
export interface Envelope extends AtProcess {
  readonly kind: 'deliver';
  readonly id: number;
  readonly from: number;
  readonly send: Send;
}

export interface Alarm extends AtProcess {
  readonly kind: 'timeout';
  readonly timer: Timer;
}

export interface Errand extends AtProcess {
  readonly kind: 'application';
  readonly job: Operation;
}

/** `ready`, `drawn`, or the failure detector's word on `subject`. */
export interface Notice extends AtProcess {
  readonly kind: 'host';
  readonly event: Message;
  readonly subject?: number;
  /** The bound of a draw. */
  readonly below?: number;
}

export interface Mishap extends Due {
  readonly kind: 'fault';
  readonly fault: ScheduledFault;
}

/** Something that will happen at a process unless it is called off. */
export type Pending = Envelope | Alarm | Errand | Notice;
