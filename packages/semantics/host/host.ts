import type {
  AnyActorScope,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyTransitionDefinition,
  ExecutableActionObject,
} from 'xstate';
import {
  processName,
  type Command,
  type Id,
  type Message,
  type ProcessInput,
} from '../../core/contract.js';
import { MachineError, messageOf } from '../../core/errors.js';
import { handles, sameState, stateName, timerName } from '../../core/algorithm/statechart.js';
import { refusalOf, REFUSED_ACTIONS } from '../../core/algorithm/validate.js';
import type { Family } from '../../core/families/family.js';
import { NONE, type Interpreter, type LocalState, type Reaction, type Send } from './reaction.js';

type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type Microstep = { snapshot?: AnyMachineSnapshot; _transitions?: AnyTransitionDefinition[] };
type Draft = Writable<Reaction> & { sends: Send[]; transitions: AnyTransitionDefinition[] };

const TRANSITIONS_PER_STEP_MAX = 100_000;
const HOW_TO_SEND = `Emit { type: 'send', to, message: { type } }, or call send(to, { type })`;

// A thousand processes share one list of members, so they share one set too.
const memberSets = new WeakMap<readonly Id[], ReadonlySet<Id>>();

/**
 * One step of one machine, as a pure function from a state and an event to a reaction. XState
 * interprets the chart, and the actor scope that it is given records effects instead of performing
 * them. A step includes every event that the machine sends to itself.
 */
export class Host implements Interpreter {
  private readonly members: ReadonlySet<Id>;
  private readonly scope: AnyActorScope;
  private readonly mailbox: Message[] = [];
  private reaction!: Draft;
  private stepping = false;

  /** With a `family` whose requests are granted, the host also follows the open request. */
  constructor(
    readonly machine: AnyStateMachine,
    readonly input: ProcessInput,
    private readonly family?: Family,
  ) {
    this.members = memberSets.get(input.members) ?? new Set(input.members);
    memberSets.set(input.members, this.members);
    this.scope = this.createScope();
  }

  start(): Reaction {
    const reaction = this.begin(undefined, undefined);
    try {
      const snapshot = this.machine.getInitialSnapshot(this.scope, this.input);
      if (snapshot.status === 'error') throw snapshot.error;
      const messagesItself = this.mailbox.some((event) => 'from' in event);
      if (messagesItself || reaction.sends.length + reaction.draws.length > 0) {
        throw new Error('it sends or draws on its initial entry. Do that on the "ready" event');
      }
      reaction.snapshot = snapshot;
    } catch (error) {
      throw this.failure('as it started', error);
    }
    return this.end(undefined);
  }

  react({ snapshot, request }: LocalState, event: Message): Reaction {
    this.begin(snapshot, request);
    if (!this.absorbs(event)) this.mailbox.push(event);
    return this.end(snapshot);
  }

  /** Whether the chart has a transition for this type of event anywhere. */
  handles(type: string): boolean {
    return handles(this.machine, type);
  }

  /** Notes a request or its cancellation. Returns true if the chart is not to get the event. */
  private absorbs({ type }: Message): boolean {
    const { family, reaction } = this;
    if (!family?.grant) return false;
    if (type === family.request) {
      const renewed = reaction.request === 'cancelled';
      reaction.request = renewed ? undefined : 'ignored';
      return renewed;
    }
    if (type !== family.grant.cancel) return false;
    const emulated = !this.machine.events.includes(type);
    const waiting = reaction.snapshot.hasTag(family.grant.waiting);
    reaction.request = emulated && waiting ? 'cancelled' : undefined;
    return emulated;
  }

  private transition(event: Message): void {
    const { reaction, family } = this;
    if (reaction.snapshot.status !== 'active') return;
    try {
      reaction.snapshot = this.machine.transition(reaction.snapshot, event, this.scope);
    } catch (error) {
      const from = typeof event.from === 'number' ? ` from ${processName(event.from)}` : '';
      const state = stateName(reaction.snapshot.value);
      throw this.failure(`in state "${state}" on ${event.type}${from}`, error);
    }
    if (reaction.request === 'cancelled' && !reaction.snapshot.hasTag(family!.grant!.waiting)) {
      reaction.request = undefined;
      const granted = reaction.snapshot.hasTag(family!.grant!.granted);
      if (granted) this.mailbox.push({ type: family!.finish! });
    }
  }

  private noteMicrostep({ snapshot, _transitions: taken = [] }: Microstep): void {
    const { reaction } = this;
    if (reaction.transitions.push(...taken) > TRANSITIONS_PER_STEP_MAX) {
      throw new Error('it never comes to rest: an "always" or a message to itself is looping');
    }
    if (reaction.request !== 'ignored' || !snapshot) return;
    const { waiting, granted } = this.family!.grant!;
    if (snapshot.tags.has(waiting) || snapshot.tags.has(granted)) reaction.request = undefined;
  }

  private begin(snapshot: AnyMachineSnapshot | undefined, request: LocalState['request']): Draft {
    this.mailbox.length = 0;
    this.stepping = true;
    return (this.reaction = {
      snapshot: snapshot as AnyMachineSnapshot,
      request,
      sends: [],
      draws: NONE,
      timers: NONE,
      outputs: NONE,
      logs: NONE,
      transitions: [],
      state: undefined,
      tags: undefined,
    });
  }

  private end(before: AnyMachineSnapshot | undefined): Reaction {
    const { reaction, mailbox } = this;
    for (let next = 0; next < mailbox.length; next++) this.transition(mailbox[next]);
    this.stepping = false;
    const { value, tags } = reaction.snapshot;
    if (before && sameState(value, before.value)) return reaction;
    reaction.state = value;
    let same = before?.tags.size === tags.size;
    for (const tag of tags) same &&= before!.tags.has(tag);
    if (!same) reaction.tags = tags.size > 1 ? [...tags].sort() : [...tags];
    return reaction;
  }

  private createScope(): AnyActorScope {
    const self = {
      id: processName(this.input.id),
      getSnapshot: (): AnyMachineSnapshot => this.reaction.snapshot,
      send: (event: Message): void => {
        if (!this.stepping) {
          throw this.failure('between steps', 'it called self.send later. Use a delayed raise');
        }
        this.mailbox.push(event);
      },
      // Only `spawn` asks for its parent's system.
      get system(): never {
        throw new Error(refusalOf('spawn'));
      },
    };
    const system = { _sendInspectionEvent: (event: Microstep): void => this.noteMicrostep(event) };
    const logger = (...words: unknown[]): void => {
      this.reaction.logs = [...this.reaction.logs, words];
    };
    const actionExecutor = (action: ExecutableActionObject): void => this.record(action);
    const ignore = (): void => {};
    const scope = { self, system, actionExecutor, defer: ignore, emit: ignore, logger };
    return scope as unknown as AnyActorScope;
  }

  private record({ type, params, info, exec }: ExecutableActionObject): void {
    const { reaction } = this;
    if (type === 'xstate.emit') {
      this.recordEmitted((params as { event: Command }).event);
    } else if (type === 'xstate.raise') {
      const { event, id, delay } = params as { event: Message; id?: string; delay?: unknown };
      // XState would fire at once a timer whose delay is no number.
      if (delay === undefined && !event.type.startsWith('xstate.after.')) return;
      if (typeof delay !== 'number' || !(delay >= 0 && delay < Infinity)) {
        const shown = typeof delay === 'string' ? `"${delay}"` : delay;
        throw new Error(`the delay "${timerName(id ?? event.type)}" is ${shown}, which is no time`);
      }
      const timer = { id: id ?? event.type, delay, event, cancellable: id !== undefined };
      reaction.timers = [...reaction.timers, timer];
    } else if (type === 'xstate.cancel') {
      reaction.timers = [...reaction.timers, { cancel: (params as { sendId: string }).sendId }];
    } else if (type in REFUSED_ACTIONS) {
      throw new Error(refusalOf(REFUSED_ACTIONS[type]));
    } else {
      exec?.(info, params);
    }
  }

  private recordEmitted(command: Command): void {
    if (command.type === 'draw') {
      const { name, below } = command;
      if (!Number.isSafeInteger(below) || below < 1) {
        throw new Error(`it drew "${name}" below ${below}, which is not a positive integer`);
      }
      this.reaction.draws = [...this.reaction.draws, { name, below }];
    } else if (command.type === 'send') {
      const { to, message } = command;
      if (typeof message?.type !== 'string')
        throw new Error(`it sent a message without a type. ${HOW_TO_SEND}`);
      if (!this.members.has(to)) {
        throw new Error(`it sent ${message.type} to ${JSON.stringify(to)}, who is not a member`);
      }
      const previous = this.reaction.sends.at(-1);
      // A spread with one more key costs V8 several times as much.
      const event =
        previous?.message === message
          ? previous.event
          : Object.assign({}, message, { from: this.input.id });
      if (to === this.input.id) this.mailbox.push(event);
      else this.reaction.sends.push({ to, message, event });
    } else {
      const { type, to } = command as Message;
      if (to !== undefined && type === type.toUpperCase()) {
        throw new Error(`it emitted ${type}, which reaches nobody. ${HOW_TO_SEND}`);
      }
      this.reaction.outputs = [...this.reaction.outputs, command as Message];
    }
  }

  private failure(where: string, cause: unknown): MachineError {
    const process = `${processName(this.input.id)} of "${this.machine.id}"`;
    return new MachineError(`${process} failed ${where}: ${messageOf(cause)}`, { cause });
  }
}
