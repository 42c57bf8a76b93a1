/** Shows each child of a process as an actor of its own, below its parent. */
import type { AnyStateMachine } from 'xstate';
import type { Child, ChildSnapshot, Relay } from '../semantics/index.js';
import { isChildDone, isChildError } from '../core/xstate/index.js';
import { type JsonObject, toShown } from '../core/index.js';

type WireType = '@xstate.actor' | '@xstate.event' | '@xstate.snapshot';

export interface Wire {
  emit(type: WireType, sessionId: string, fields: object): void;
  definitionOf(machine: AnyStateMachine): string;
}

interface Session {
  readonly id: string;
  /** The snapshot that the inspector has, as JSON. */
  text: string;
}

const textOf = ({ status, value, context, output, error, tags }: ChildSnapshot): string =>
  JSON.stringify({
    status,
    value,
    ...(toShown({ context, output, error }) as object),
    tags: [...(tags ?? [])],
    children: {},
    historyValue: {},
  });

/** The children of one section of one process. A child that starts again gets a new session. */
export class ChildSessions {
  private readonly sessions = new Map<string, Session>();
  private count = 0;

  constructor(
    private readonly processId: string,
    private readonly wire: Wire,
  ) {}

  /** `started` has the addresses of the children that are new, though an old one had the same. */
  update(
    children: readonly Child[],
    started: readonly string[],
    relays: readonly Relay[],
    cause: object,
  ): void {
    const { wire, sessions } = this;
    const old = new Map(sessions);
    const running = children.filter((child) => child.running);
    for (const address of old.keys()) {
      if (started.includes(address) || !running.some((child) => child.address === address))
        sessions.delete(address);
    }
    for (const child of running) if (!sessions.has(child.address)) this.register(child);
    for (const { from, to, event } of relays) {
      const hasEnded = isChildDone(event.type) || isChildError(event.type);
      const source = (hasEnded && old.get(from)) || sessions.get(from) || old.get(from);
      const target = to === '' ? this.processId : (sessions.get(to) ?? old.get(to))?.id;
      const shown = toShown(event) as JsonObject;
      if (target)
        wire.emit('@xstate.event', target, {
          event: shown,
          sourceId: from === '' ? this.processId : source?.id,
        });
      if (hasEnded && source && sessions.get(from) !== source) {
        const { output, error } = shown;
        this.show(
          source,
          { status: event.type.includes('.done.') ? 'done' : 'error', output, error },
          shown,
        );
        old.delete(from);
      }
    }
    for (const [address, session] of old) {
      if (sessions.get(address) !== session) this.show(session, { status: 'stopped' }, cause);
    }
    for (const { address, snapshot } of running) {
      const session = sessions.get(address)!;
      const text = textOf(snapshot);
      if (text === session.text) continue;
      session.text = text;
      this.show(session, {}, relays.findLast(({ to }) => to === address)?.event ?? cause);
    }
  }

  private register({ address, parent, machine, snapshot, name }: Child): void {
    const session = { id: `${this.processId}/${address}:${++this.count}`, text: textOf(snapshot) };
    this.sessions.set(address, session);
    this.wire.emit('@xstate.actor', session.id, {
      name: address.slice((parent && parent.length + 1) || 0),
      parentId: this.sessions.get(parent)?.id ?? this.processId,
      definition: machine ? this.wire.definitionOf(machine) : JSON.stringify({ id: name }),
      snapshot: JSON.parse(session.text),
    });
  }

  private show({ id, text }: Session, changes: object, event: object): void {
    const snapshot = { ...JSON.parse(text), ...changes };
    this.wire.emit('@xstate.snapshot', id, { event: toShown(event), snapshot });
  }
}
