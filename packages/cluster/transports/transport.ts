/**
 * Carries text between nodes, as best it can. It may lose, repeat and reorder frames: the links
 * above it put that right.
 */
export interface Transport {
  /**
   * Starts to hand `inbox` the frames that are sent to `id`. One transport serves many nodes, and a
   * node listens under more than one id. `node` is its own name, which most transports ignore.
   */
  connect(id: string, inbox: Inbox, node?: string): Connection | Promise<Connection>;
  /** The default of `leaseMs` is at least this long. */
  readonly leaseMs?: number;
}

export interface Inbox {
  /** Takes whatever has arrived, and checks it. Never call it from within `send`. */
  receive(frame: unknown): void;
  /** Reports trouble that does not belong to one `send`. */
  fail(error: unknown): void;
  /** The connection can never work again, as when its client has closed. The node stops. */
  end?(error: unknown): void;
}

export interface Connection {
  /** Sends to every connection that has this id, of which there may be none. */
  send(to: string, frame: string): void;
  /** Frames that were sent before still go out, and none is received afterwards. */
  close(): void | Promise<void>;
  /** An open group elects its leader through this. A fixed group does not use it. */
  readonly register?: Register;
  /**
   * Calls `ended` once every connection that has this id now has closed or died, or soon if there
   * is none. Only a transport that knows so for certain has it. Returns how to stop watching.
   */
  watch?(id: string, ended: () => void): () => void;
}

/** One short text that all connections of a channel share. It is `undefined` until first set. */
export interface Register {
  read(): Promise<string | undefined>;
  /**
   * Atomically sets the text to `next` if it is `expected`. Either way it gives the text that the
   * register holds afterwards. If it rejects, the text may or may not have been set.
   */
  compareAndSet(expected: string | undefined, next: string): Promise<string | undefined>;
  /**
   * The time, and the time of the last write, in milliseconds on the clock of the server that keeps
   * the text. Without it, the nodes' own wall clocks give the first term.
   */
  clock?(): Promise<{ now: number; writtenAt: number | undefined }>;
  /**
   * Names the server that keeps the text, and changes whenever that may have lost its last writes,
   * as in a restart or a failover. `written` is the name that the text carries, if any.
   */
  identity?(written: string | undefined): Promise<string>;
  /** For a transport without `watch`: true if no running node can have used a text that is lost. */
  isNew?(): Promise<boolean>;
}

/** The longest frame, in UTF-16 code units. */
export const FRAME_LENGTH_MAX = 256 * 1024;

/** Beside its own id, each node listens on one of these, by the kind of its group. */
export const FIXED_NODES = '*';
export const OPEN_NODES = '*open';
/** Where there is `watch`, a node of an open group connects under this id before it takes part. */
export const PRESENT_NODES = '*present';
