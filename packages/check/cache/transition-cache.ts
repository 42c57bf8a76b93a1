import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import {
  MachineError,
  processName,
  stateName,
  type Id,
  type Message,
  type ProcessInput,
} from '../../core/index.js';
import { Host, type LocalState, type Reaction, type Send } from '../../semantics/index.js';
import { exact } from '../limits.js';
import { ambient, notJson } from './purity.js';

/** A local state that has been seen. Equal local states are the same object. */
export interface Known extends LocalState {
  readonly id: number;
  /** The context as JSON. */
  readonly text: string;
  readonly answers: Map<Message, Answer>;
}

/** A remembered reaction. The events in it are interned. */
export interface Answer extends Reaction {
  readonly known: Known;
}

/** A question is asked twice the first few times that a transition is taken, and then now and again. */
const AUDITS_PER_TRANSITION = 4;
const AUDIT_INTERVAL = 32;

/** Estimated sizes in bytes, beside the text. */
const BYTES = { known: 800, answer: 350, send: 120, event: 500, character: 6 } as const;

/**
 * Asks XState once for each local state and event, and remembers the answer. That is sound only
 * for a pure machine whose context is JSON, so it checks both.
 */
export class Memo {
  /** By process, then by state. */
  readonly locals = new Map<Id, Map<string, Known>>();
  /** How often each transition of the chart was seen to be taken. */
  readonly taken = new Map<AnyTransitionDefinition, number>();
  private readonly events = new Map<string, Message>();
  private readonly sends = new Map<Message, Map<Id, Send>>();
  /** A snapshot for each control state, whose other parts all with that control state share. */
  private readonly controls = new Map<string, LocalState['snapshot']>();
  private readonly aliases = new WeakMap<Message, Message>();
  private questions = 0;

  constructor(
    private readonly machine: AnyStateMachine,
    private readonly keep: (bytes: number) => void,
  ) {}

  start(input: ProcessInput): Answer {
    const host = new Host(this.machine, input);
    return this.learn(host, undefined, { type: 'its start' });
  }

  react(host: Host, from: Known, event: Message): Answer {
    let answer = this.recall(from, event);
    if (!answer) {
      const interned = this.intern(event);
      from.answers.set(interned, (answer = this.learn(host, from, interned)));
    }
    return answer;
  }

  recall(from: Known, event: Message): Answer | undefined {
    return from.answers.get(event) ?? from.answers.get(this.aliases.get(event) ?? event);
  }

  /** The one object that stands for all events equal to this one. */
  intern(event: Message): Message {
    let interned = this.aliases.get(event);
    if (!interned) this.aliases.set(event, (interned = this.internFresh(event)));
    return interned;
  }

  private internSend({ to, message, event }: Send): Send {
    const interned = this.internFresh(event);
    let sends = this.sends.get(interned);
    if (!sends) this.sends.set(interned, (sends = new Map()));
    if (!sends.has(to)) {
      this.keep(BYTES.send);
      sends.set(to, { to, message, event: interned });
    }
    return sends.get(to)!;
  }

  private internFresh(event: Message): Message {
    const text = JSON.stringify(event);
    const interned = this.events.get(text);
    if (interned) return interned;
    this.keep(BYTES.event + BYTES.character * text.length);
    this.events.set(text, event);
    this.aliases.set(event, event);
    return event;
  }

  private learn(host: Host, from: Known | undefined, event: Message): Answer {
    ambient.used = undefined;
    const reaction = from ? host.react(from, event) : host.start();
    const flaw = this.flawOf(reaction, from) ?? this.audit(host, from, event, reaction);
    if (flaw) {
      const state = from ? ` in state "${stateName(from.snapshot.value)}"` : '';
      const where = `${processName(host.input.id)} of "${this.machine.id}"${state} on ${event.type}`;
      throw new MachineError(`${where} cannot be checked: ${flaw}.`);
    }
    const unchanged =
      from?.snapshot === reaction.snapshot && from.releaseOnGrant === reaction.releaseOnGrant;
    const known = unchanged ? from : this.identify(host.input.id, reaction);
    this.keep(BYTES.answer + 8 * reaction.sends.length);
    return {
      known,
      snapshot: known.snapshot,
      releaseOnGrant: known.releaseOnGrant,
      sends: exact(reaction.sends.map((send) => this.internSend(send))),
      draws: exact(reaction.draws),
      cancelled: exact(reaction.cancelled),
      armed: exact(reaction.armed),
      transitions: exact(reaction.transitions),
      state: reaction.state,
      tags: reaction.tags,
    };
  }

  private flawOf({ snapshot, sends }: Reaction, from: Known | undefined): string | undefined {
    if (ambient.used) return `it is impure: it uses ${ambient.used}. Use "after" or "draw" instead`;
    const inContext = notJson(snapshot.context);
    if (inContext) return `context${inContext}, which is not JSON`;
    for (const { message } of sends) {
      const inMessage = notJson(message);
      if (inMessage) return `${message.type}${inMessage}, which is not JSON`;
    }
    const mutated = from && JSON.stringify(from.snapshot.context) !== from.text;
    return mutated ? 'it is impure: it changes its context in place. Use assign' : undefined;
  }

  private audit(
    host: Host,
    from: Known | undefined,
    event: Message,
    first: Reaction,
  ): string | undefined {
    let due = this.questions++ % AUDIT_INTERVAL === 0;
    for (const transition of first.transitions) {
      const times = this.taken.get(transition) ?? 0;
      if (times >= AUDITS_PER_TRANSITION) continue;
      this.taken.set(transition, times + 1);
      due = true;
    }
    if (!due) return undefined;
    const before = summary(first);
    if (before === summary(from ? host.react(from, event) : host.start())) return undefined;
    return 'it is impure: asked twice, it answered differently. Keep all state in the context';
  }

  private identify(process: Id, { snapshot, releaseOnGrant }: LocalState): Known {
    let table = this.locals.get(process);
    if (!table) this.locals.set(process, (table = new Map()));
    const text = JSON.stringify(snapshot.context);
    const control = controlOf({ snapshot, releaseOnGrant });
    const key = control + text;
    let known = table.get(key);
    if (!known) {
      this.keep(BYTES.known + BYTES.character * key.length);
      if (!this.controls.has(control)) this.controls.set(control, snapshot);
      // These are most of a snapshot's memory.
      const { value, tags, _nodes, historyValue } = this.controls.get(control)!;
      Object.assign(snapshot, { value, tags, _nodes, historyValue });
      known = {
        id: table.size,
        snapshot,
        releaseOnGrant,
        text: key.slice(control.length),
        answers: new Map(),
      };
      table.set(key, known);
    }
    return known;
  }
}

/** All of a local state but its context. */
function controlOf({ snapshot: { value, historyValue }, releaseOnGrant }: LocalState): string {
  let text = typeof value === 'string' ? `${value.length} ${value}` : JSON.stringify(value);
  if (releaseOnGrant) text += '!';
  for (const history in historyValue) {
    text += JSON.stringify([history, historyValue[history]?.map(({ id }: { id: string }) => id)]);
  }
  return text;
}

const summary = (reaction: Reaction): string =>
  controlOf(reaction) +
  JSON.stringify([reaction.snapshot.context, reaction.sends, reaction.draws, reaction.armed]);
