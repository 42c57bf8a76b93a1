import type { AnyTransitionDefinition } from 'xstate';
import { MachineError, messageOf, stateName, type Id, type Message } from '../../core/index.js';
import { shareStates } from '../../core/xstate/index.js';
import type { Host, LocalState, Reaction, Send } from '../../semantics/index.js';
import { compactCopy } from '../collections/compact-copy.js';
import { childrenText, historyText, textOf } from './children-text.js';
import { hasText, NotComparable } from './exact-json.js';
import { impurityProbe } from './purity.js';

/** A local state that has been seen. Equal local states are the same object. */
export interface InternedLocal extends LocalState {
  readonly id: number;
  /** The context as JSON. */
  readonly text: string;
  readonly childrenText: string;
  readonly reactions: Map<Message, CachedReaction>;
}

/** A remembered reaction. The events in it are interned. */
export interface CachedReaction extends Reaction {
  readonly interned: InternedLocal;
}

/** A reaction is computed twice the first few times that a transition is taken, and then now and again. */
const AUDITS_PER_TRANSITION = 4;
const AUDIT_INTERVAL = 32;

/** Estimated sizes in bytes, beside the text. */
const BYTES = {
  local: 800,
  child: 2500,
  reaction: 350,
  send: 120,
  event: 500,
  character: 6,
} as const;

class Impure extends Error {}

/**
 * Asks XState once for each local state and event, and remembers the reaction. That is sound only
 * for a pure machine whose context is JSON, so it checks both.
 */
export class TransitionCache {
  /** By process, then by state. */
  readonly locals = new Map<Id, Map<string, InternedLocal>>();
  /** How often each transition of the chart was seen to be taken. */
  readonly taken = new Map<AnyTransitionDefinition, number>();
  private readonly events = new Map<string, Message>();
  private readonly sends = new Map<Message, Map<Id, Send>>();
  /** One snapshot for each machine and state value, whose parts all the others share. */
  private readonly controls = new Map<unknown, Map<string, LocalState['snapshot']>>();
  private readonly aliases = new WeakMap<Message, Message>();
  private computed = 0;

  constructor(private readonly charge: (bytes: number) => void) {}

  start(host: Host): CachedReaction {
    return this.compute(host, undefined, { type: 'its start' });
  }

  react(host: Host, from: InternedLocal, event: Message): CachedReaction {
    let reaction = this.lookup(from, event);
    if (!reaction) {
      const interned = this.internEvent(event);
      reaction = from.reactions.get(interned) ?? this.compute(host, from, interned);
      from.reactions.set(interned, reaction);
    }
    return reaction;
  }

  lookup(from: InternedLocal, event: Message): CachedReaction | undefined {
    return from.reactions.get(event) ?? from.reactions.get(this.aliases.get(event) ?? event);
  }

  /** The one object that stands for all events equal to this one. */
  internEvent(event: Message): Message {
    let interned = this.aliases.get(event);
    if (!interned) this.aliases.set(event, (interned = this.internNewEvent(event)));
    return interned;
  }

  /** The one object that stands for all equal local states of a process. */
  internLocal(process: Id, local: LocalState): InternedLocal {
    if ('reactions' in local) return local as InternedLocal;
    return (local as Partial<CachedReaction>).interned ?? this.internNewLocal(process, local);
  }

  private internSend({ to, message, event }: Send): Send {
    const interned = this.internNewEvent(event);
    let sends = this.sends.get(interned);
    if (!sends) this.sends.set(interned, (sends = new Map()));
    if (!sends.has(to)) {
      this.charge(BYTES.send);
      sends.set(to, { to, message, event: interned });
    }
    return sends.get(to)!;
  }

  private internNewEvent(event: Message): Message {
    const text = textOf(event.type, event);
    const interned = this.events.get(text);
    if (interned) return interned;
    this.charge(BYTES.event + BYTES.character * text.length);
    this.events.set(text, event);
    this.aliases.set(event, event);
    return event;
  }

  private compute(host: Host, from: InternedLocal | undefined, event: Message): CachedReaction {
    impurityProbe.used = undefined;
    const reaction = from ? host.react(from, event) : host.start();
    try {
      const instead = host.isStandalone
        ? 'Let an event or an actor bring the value'
        : 'Use "after" or "draw" instead';
      if (impurityProbe.used) throw new Impure(`it uses ${impurityProbe.used}. ${instead}`);
      const cached = this.toCached(host.input.id, from, reaction);
      if (
        from &&
        !(hasText(from.snapshot.context, from.text) && childrenText(from) === from.childrenText)
      ) {
        throw new Impure('it changes its context in place. Use assign');
      }
      if (
        this.isAuditDue(reaction) &&
        summary(reaction) !== summary(from ? host.react(from, event) : host.start())
      ) {
        throw new Impure('asked twice, it answered differently. Keep all state in the context');
      }
      return cached;
    } catch (error) {
      if (!(error instanceof Impure || error instanceof NotComparable)) throw error;
      const flaw =
        error instanceof Impure
          ? `it is impure: ${error.message}`
          : `${error.message}, which is not JSON`;
      const state = from ? ` in state "${stateName(from.snapshot.value)}"` : '';
      const where = `${host.name}${state} on ${event.type}`;
      const text = `${where} cannot be checked: ${flaw}.`;
      const { lastRead } = host.leftOut;
      throw lastRead && error instanceof NotComparable
        ? host.leftOut.payloadError(text, [lastRead])
        : new MachineError(text);
    }
  }

  private toCached(
    process: Id,
    from: InternedLocal | undefined,
    reaction: Reaction,
  ): CachedReaction {
    const unchanged = from?.snapshot === reaction.snapshot && from.request === reaction.request;
    const interned = unchanged ? from : this.internNewLocal(process, reaction);
    this.charge(BYTES.reaction + 8 * reaction.sends.length);
    for (const timer of reaction.timers) if ('event' in timer) this.internEvent(timer.event);
    for (const output of reaction.outputs) this.internEvent(output);
    return {
      interned,
      snapshot: interned.snapshot,
      request: interned.request,
      children: interned.children,
      sends: compactCopy(reaction.sends.map((send) => this.internSend(send))),
      draws: reaction.draws,
      timers: reaction.timers,
      outputs: reaction.outputs,
      logs: reaction.logs,
      actions: reaction.actions,
      childrenBefore: from?.children,
      started: reaction.started,
      relays: reaction.relays,
      transitions: compactCopy(reaction.transitions),
      state: reaction.state,
      tags: reaction.tags,
    };
  }

  private isAuditDue({ transitions }: Reaction): boolean {
    let due = this.computed++ % AUDIT_INTERVAL === 0;
    for (const transition of transitions) {
      const times = this.taken.get(transition) ?? 0;
      if (times >= AUDITS_PER_TRANSITION) continue;
      this.taken.set(transition, times + 1);
      due = true;
    }
    return due;
  }

  private internNewLocal(process: Id, local: LocalState): InternedLocal {
    const { snapshot, request, children } = local;
    let table = this.locals.get(process);
    if (!table) this.locals.set(process, (table = new Map()));
    const control = controlOf(local);
    const below = childrenText(local);
    const key = control + textOf('context', snapshot.context) + below;
    let interned = table.get(key);
    if (!interned) {
      this.charge(
        BYTES.local + BYTES.child * (children?.length ?? 0) + BYTES.character * key.length,
      );
      this.shareControl(snapshot, control);
      interned = {
        id: table.size,
        snapshot,
        request,
        children,
        text: key.slice(control.length, key.length - below.length),
        childrenText: key.slice(key.length - below.length),
        reactions: new Map(),
      };
      table.set(key, interned);
    }
    return interned;
  }

  private shareControl(snapshot: LocalState['snapshot'], control: string): void {
    let known = this.controls.get(snapshot.machine);
    if (!known) this.controls.set(snapshot.machine, (known = new Map()));
    if (!known.has(control)) known.set(control, snapshot);
    shareStates(snapshot, known.get(control)!);
  }
}

/** All of a local state but its context and its children. */
function controlOf({ snapshot, request }: LocalState): string {
  const { value, historyValue, status } = snapshot;
  let text = typeof value === 'string' ? `${value.length} ${value}` : JSON.stringify(value);
  if (request) text += request;
  if (status === 'error') text += JSON.stringify(messageOf(snapshot.error));
  if (snapshot.output !== undefined) text += textOf('output', snapshot.output);
  return text + historyText(historyValue);
}

const summary = (reaction: Reaction): string => {
  const { snapshot, sends, draws, timers, outputs } = reaction;
  return (
    controlOf(reaction) +
    childrenText(reaction) +
    JSON.stringify([snapshot.context, sends, draws, timers, outputs])
  );
};
