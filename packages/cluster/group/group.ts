import type { Id, JsonObject, ProcessInput } from '../../core/index.js';

/** Who the other nodes are, and what this one must learn from them before its chart starts. */
export interface Group {
  /** The id under which the node with this number in the chart listens on the transport. */
  addressOf(id: Id): string;
  idOf(address: string): Id;
  /** What the application calls that node. */
  nameOf(id: Id): string;
  /** The part of the chart's input that comes from the others, once enough of them have answered. */
  startInput(stored: JsonObject | undefined): Partial<ProcessInput> | undefined;
  /** The node has made sure that no earlier one has its place. It stays true. */
  readonly isAdmitted: boolean;
  /** The wall clock by which the group numbers its terms and tokens. */
  now(): number;
}
