/**
 * Carries text between nodes, as best it can. It may lose, repeat and reorder frames: the links
 * above it put that right.
 */
export interface Transport {
  /** Starts to hand `inbox` the frames that are sent to `id`. One transport serves many nodes. */
  connect(id: string, inbox: Inbox): Connection | Promise<Connection>;
  /** The default of `leaseMs`, where the usual one is too short. */
  readonly leaseMs?: number;
}

export interface Inbox {
  /** Takes whatever has arrived, and checks it. Never call it from within `send`. */
  receive(frame: unknown): void;
  /** Reports trouble that does not belong to one `send`. */
  fail(error: unknown): void;
}

export interface Connection {
  /** Sends to every connection that has this id, of which there may be none. */
  send(to: string, frame: string): void;
  /** Frames that were sent before still go out, and none is received afterwards. */
  close(): void | Promise<void>;
}

/** The longest frame, in UTF-16 code units. */
export const FRAME_LENGTH_MAX = 256 * 1024;
