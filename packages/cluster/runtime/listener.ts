import type { Json, Message, QuorateError } from '../../core/index.js';
import type { Section } from './instances.js';

/** What the runtime tells `join` and `deploy`, and asks of them. */
export interface RuntimeListener {
  /** The instance has taken steps. For `undefined`, a peer may have come or gone instead. */
  changed(section: Section): void;
  /** The turn that was asked for has come. */
  turn?(): void;
  /** Whether the application has a task for the time when this node leads. */
  hasTasks?(): boolean;
  /** Called eight times in a lease. */
  ticked?(): void;
  /** Another node, or this one, has called `post`. */
  posted?(from: string, value: Json): void;
  /** The chart has emitted an output. */
  emitted?(output: Message): void;
  /** The node cannot go on. */
  failed(error: QuorateError): void;
}
