import type { Id, Message } from '../../core/index.js';
import type { Send } from '../../semantics/index.js';
import { assertJson } from './purity.js';

/** Estimated sizes in bytes. */
const BYTES = { send: 120, event: 500, character: 6 } as const;

/** One object for all events that are equal, and one for all equal sends. */
export class EventTable {
  private readonly events = new Map<string, Message>();
  private readonly sends = new Map<Message, Map<Id, Send>>();
  private readonly aliases = new WeakMap<Message, Message>();

  constructor(
    private readonly keyOf: (event: Message) => string,
    private readonly charge: (bytes: number) => void,
  ) {}

  /** Nothing, if this very object has never been interned. */
  known(event: Message): Message | undefined {
    return this.aliases.get(event);
  }

  intern(event: Message): Message {
    let interned = this.aliases.get(event);
    if (!interned) this.aliases.set(event, (interned = this.internNewEvent(event)));
    return interned;
  }

  internSend({ to, message, event }: Send): Send {
    const interned = this.internNewEvent(event);
    let sends = this.sends.get(interned);
    if (!sends) {
      assertJson(event.type, event);
      this.sends.set(interned, (sends = new Map()));
    }
    if (!sends.has(to)) {
      this.charge(BYTES.send);
      sends.set(to, { to, message, event: interned });
    }
    return sends.get(to)!;
  }

  private internNewEvent(event: Message): Message {
    const text = this.keyOf(event);
    const interned = this.events.get(text);
    if (interned) return interned;
    this.charge(BYTES.event + BYTES.character * text.length);
    this.events.set(text, event);
    this.aliases.set(event, event);
    return event;
  }
}
