import { messageOf } from '../../core/index.js';
import type { Report } from '../problems.js';
import { EVERYONE, type Connection, type Inbox, type Transport } from '../transports/transport.js';
import { WIRE_VERSION, type Body } from './frame.js';

/** A node's connections to its transport. Sending never throws: errors are reported. */
export class Endpoint {
  readonly incarnation: string;
  /** How each frame begins. */
  private readonly header: string;
  private inbox: Inbox | undefined;
  private own: Connection | undefined;
  private shared: Connection | undefined;

  constructor(
    readonly id: string,
    private readonly name: string,
    private readonly report: Report,
  ) {
    const [nonce] = crypto.getRandomValues(new Uint32Array(1));
    const incarnation = `${(performance.timeOrigin + performance.now()).toFixed(3)}-${nonce}`;
    this.incarnation = incarnation;
    this.header = JSON.stringify({ quorate: WIRE_VERSION, from: id, incarnation }).slice(0, -1);
  }

  async open(transport: Transport, receive: (frame: unknown, to: string) => void): Promise<void> {
    const inboxOf = (to: string): Inbox => ({
      receive: (frame) => this.own && receive(frame, to),
      fail: (error) => this.fail(error),
    });
    try {
      if (this.id !== EVERYONE)
        this.shared = await transport.connect(EVERYONE, inboxOf(EVERYONE), this.name);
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

  /** If the transport knows for certain that a peer has ended, that counts as its goodbye. */
  watch(from: string, incarnation: string): (() => void) | undefined {
    const bye = { quorate: WIRE_VERSION, from, incarnation, kind: 'bye', released: true };
    return this.own?.watch?.(from, () => this.inbox?.receive(JSON.stringify(bye)));
  }

  async close(): Promise<void> {
    const connections = [this.own, this.shared];
    this.own = this.shared = undefined;
    const closing = connections.map(async (connection) => connection?.close());
    await Promise.all(closing.map((each) => each.catch((error: unknown) => this.fail(error))));
  }

  private fail(cause: unknown): void {
    this.report({ kind: 'transport', message: `The transport failed: ${messageOf(cause)}`, cause });
  }
}
