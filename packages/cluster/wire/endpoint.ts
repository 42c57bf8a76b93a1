import { messageOf } from '../../core/index.js';
import type { Report } from '../problems.js';
import type { Connection, Inbox, Register, Transport } from '../transports/transport.js';
import { WIRE_VERSION, type Body } from './frame.js';

interface EndpointListener {
  receive(frame: unknown, to: string): void;
  /** The transport can never work again. */
  ended(cause: unknown): void;
}

/** A node's connections to its transport. Sending never throws: errors are reported. */
export class Endpoint {
  readonly incarnation: string;
  /** How each frame begins. */
  private readonly header: string;
  private inbox: Inbox | undefined;
  private own: Connection | undefined;
  private shared: Connection | undefined;
  private closed = false;

  constructor(
    readonly id: string,
    private readonly sharedId: string,
    private readonly name: string,
    private readonly report: Report,
  ) {
    const [nonce] = crypto.getRandomValues(new Uint32Array(1));
    const incarnation = `${(performance.timeOrigin + performance.now()).toFixed(3)}-${nonce}`;
    this.incarnation = incarnation;
    this.header = JSON.stringify({ quorate: WIRE_VERSION, from: id, incarnation }).slice(0, -1);
  }

  get register(): Register | undefined {
    return this.own?.register;
  }

  get canWatch(): boolean {
    return this.own?.watch !== undefined;
  }

  async open(transport: Transport, { receive, ended }: EndpointListener): Promise<void> {
    const { sharedId } = this;
    const inboxOf = (to: string): Inbox => ({
      receive: (frame) => this.own && receive(frame, to),
      fail: (error) => this.fail(error),
      end: (error) => this.closed || ended(error),
    });
    try {
      if (this.id !== sharedId)
        this.shared = await transport.connect(sharedId, inboxOf(sharedId), this.name);
      this.inbox = inboxOf(this.id);
      this.own = await transport.connect(this.id, this.inbox, this.name);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  send(to: string, body: Body): void {
    this.sendFields(to, JSON.stringify(body).slice(1, -1));
  }

  /** For a body that is JSON already. */
  sendFields(to: string, fields: string): void {
    this.sendText(to, `${this.header},${fields}}`);
  }

  sendText(to: string, frame: string): void {
    try {
      this.own?.send(to, frame);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Does nothing on a transport that cannot tell for certain that a node has ended. */
  whenEnded(id: string, ended: () => void): (() => void) | undefined {
    return this.own?.watch?.(id, ended);
  }

  /** Takes the certain end of a peer for its goodbye. */
  watch(from: string, incarnation: string): (() => void) | undefined {
    const bye = { quorate: WIRE_VERSION, from, incarnation, kind: 'bye', released: true };
    return this.whenEnded(from, () => this.inbox?.receive(JSON.stringify(bye)));
  }

  /**
   * Peers that watch this node take a closed connection for the end of all its callbacks. So while
   * one may still run, the connection stays open, and silent, for `lingerMs`.
   */
  async close(lingerMs = 0): Promise<void> {
    const { own, shared, canWatch } = this;
    this.own = this.shared = undefined;
    this.closed = true;
    const close = async (connection: Connection | undefined): Promise<void> => {
      try {
        await connection?.close();
      } catch (error) {
        this.fail(error);
      }
    };
    const lingers = canWatch && lingerMs > 0;
    if (lingers) setTimeout(close, lingerMs, own);
    await Promise.all([lingers || close(own), close(shared)]);
  }

  private fail(cause: unknown): void {
    this.report({ kind: 'transport', message: `The transport failed: ${messageOf(cause)}`, cause });
  }
}
