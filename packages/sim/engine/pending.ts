/** What is waiting to happen in a run. Processes and sections are known here by their index. */
import type { Message, ScheduledFault } from '../../core/index.js';
import type { ArmedTimer } from '../../semantics/index.js';
import type { ScheduledEvent } from './event-queue.js';

interface AtProcess extends ScheduledEvent {
  readonly node: number;
  readonly section: number;
  /** What the machine will get. */
  readonly event: Message;
}

/** A message in flight to `node`. */
export interface Envelope extends AtProcess {
  readonly kind: 'deliver';
  readonly id: number;
  readonly from: number;
  readonly message: Message;
  readonly sentAt: number;
}

export interface PendingTimer extends AtProcess {
  readonly kind: 'timeout';
  readonly timer: ArmedTimer;
}

/** Where a process may get any of several events, `event` is the seed's choice among them. */
interface Choice extends AtProcess {
  event: Message;
  alternatives?: readonly Message[];
}

export interface PendingOperation extends Choice {
  readonly kind: 'application';
  /** How many of the process's operations come before it. */
  readonly position: number;
  /** It is a request that the application need not make. */
  readonly isOptional?: true;
}

/** `ready`, `drawn`, a child's outcome, or the failure detector's report on `subject`. */
export interface PendingHostEvent extends Choice {
  readonly kind: 'host';
  readonly subject?: number;
  /** The bound of a draw. */
  readonly below?: number;
  /** It happens only if a caller chooses it. */
  isUnqueued?: true;
}

export interface PendingFault extends ScheduledEvent {
  readonly kind: 'fault';
  readonly fault: ScheduledFault;
  /** It is a crash that may lose messages of the process's last step. */
  readonly interrupts: boolean;
}

/** Something that will happen at a process unless it is cancelled. */
export type Pending = Envelope | PendingTimer | PendingOperation | PendingHostEvent;
