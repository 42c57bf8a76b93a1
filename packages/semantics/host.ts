import type {
  AnyActorScope,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyTransitionDefinition,
  ExecutableActionObject,
  StateValue,
} from 'xstate';
import {
  processName,
  type Command,
  type Id,
  type Message,
  type ProcessInput,
} from '../core/contract.js';
import { MachineError, messageOf } from '../core/errors.js';
import { handles, sameState, stateName, timerName } from '../core/algorithm/statechart.js';
import { refusalOf, REFUSED_ACTIONS } from '../core/algorithm/validate.js';

/** All that a process is between two steps, but for its timers. */
export interface LocalState {
  readonly snapshot: AnyMachineSnapshot;
  /** The request was cancelled and the machine has no `cancel`: release the grant when it comes. */
  readonly releaseOnGrant: boolean;
}

export interface Send {
  readonly to: Id;
  readonly message: Message;
  /** What the receiver gets: the message with `from`. */
  readonly event: Message;
}

export interface Timer {
  readonly id: string;
  readonly delay: number;
  /** Give this to the process when the delay is over. */
  readonly event: Message;
}

/** One step of one process: its new state, and what its surroundings must do. */
export interface Reaction extends LocalState {
  readonly sends: readonly Send[];
  readonly draws: readonly { name: string; below: number }[];
  /** Ids of timers to stop, before those in `armed` start. */
  readonly cancelled: readonly string[];
  readonly armed: readonly Timer[];
  /** The chart's transitions that were taken, in order. */
  readonly transitions: readonly AnyTransitionDefinition[];
  /** The state value and the sorted tags, each only if it changed. */
  readonly state: StateValue | undefined;
  readonly tags: string[] | undefined;
}

type Writable<T> = { -readonly [K in keyof T]: T[K] extends readonly (infer E)[] ? E[] : T[K] };

const TRANSITIONS_PER_STEP_MAX = 100_000;
const HOW_TO_SEND = `Emit { type: 'send', to, message: { type } }, or call send(to, { type })`;
const RELEASE: Message = { type: 'release' };

// A thousand processes share one list of members, so they share one set too.
const memberSets = new WeakMap<readonly Id[], ReadonlySet<Id>>();

/**
 * The rules of hosting one process, as a pure function from a state and an event to a reaction.
 * The simulator, the checker and the cluster all go through it. XState interprets the chart; the
 * scope that it is given records effects instead of performing them.
 */
export class Host {
  private readonly members: ReadonlySet<Id>;
  private readonly scope: AnyActorScope;
  private readonly canCancel: boolean;
  private readonly toSelf: Message[] = [];
  private reaction!: Writable<Reaction>;

  constructor(
    readonly machine: AnyStateMachine,
    readonly input: ProcessInput,
  ) {
    this.members = memberSets.get(input.members) ?? new Set(input.members);
    memberSets.set(input.members, this.members);
    this.canCancel = machine.events.includes('cancel');
    this.scope = this.createScope();
  }

  start(): Reaction {
    try {
      this.begin(undefined, false);
      const snapshot = this.machine.getInitialSnapshot(this.scope, this.input);
      if (snapshot.status === 'error') throw snapshot.error;
      if (this.reaction.sends.length + this.reaction.draws.length + this.toSelf.length > 0) {
        throw new Error('it sends or draws on its initial entry. Do that on the "ready" event');
      }
      this.reaction.snapshot = snapshot;
      return this.end(undefined);
    } catch (error) {
      throw this.failure('as it started', error);
    }
  }

  /** Gives the process an event, and then every message that it sends to itself. */
  react({ snapshot, releaseOnGrant }: LocalState, event: Message): Reaction {
    const reaction = this.begin(snapshot, releaseOnGrant);
    if (event.type === 'cancel' && !this.canCancel)
      reaction.releaseOnGrant = snapshot.hasTag('wanting');
    else if (event.type === 'acquire' && releaseOnGrant) reaction.releaseOnGrant = false;
    else this.toSelf.push(event);
    for (let next = 0; next < this.toSelf.length; next++) this.transition(this.toSelf[next]);
    return this.end(snapshot);
  }

  /** Whether the chart has a transition for this type of event anywhere. */
  handles(type: string): boolean {
    return handles(this.machine, type);
  }

  private transition(event: Message): void {
    const { reaction } = this;
    if (reaction.snapshot.status !== 'active') return;
    try {
      reaction.snapshot = this.machine.transition(reaction.snapshot, event, this.scope);
    } catch (error) {
      const from = typeof event.from === 'number' ? ` from ${processName(event.from)}` : '';
      const state = stateName(reaction.snapshot.value);
      throw this.failure(`in state "${state}" on ${event.type}${from}`, error);
    }
    if (reaction.releaseOnGrant && !reaction.snapshot.hasTag('wanting')) {
      reaction.releaseOnGrant = false;
      if (reaction.snapshot.hasTag('held')) this.toSelf.push(RELEASE);
    }
  }

  private begin(
    snapshot: AnyMachineSnapshot | undefined,
    releaseOnGrant: boolean,
  ): Writable<Reaction> {
    this.toSelf.length = 0;
    return (this.reaction = {
      snapshot: snapshot as AnyMachineSnapshot,
      releaseOnGrant,
      sends: [],
      draws: [],
      cancelled: [],
      armed: [],
      transitions: [],
      state: undefined,
      tags: undefined,
    });
  }

  private end(before: AnyMachineSnapshot | undefined): Reaction {
    const { reaction } = this;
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
      // Only `spawn` asks for its parent's system.
      get system(): never {
        throw new Error(refusalOf('spawn'));
      },
    };
    const system = {
      _sendInspectionEvent: (event: { _transitions?: AnyTransitionDefinition[] }): void => {
        const taken = this.reaction.transitions.push(...(event._transitions ?? []));
        if (taken > TRANSITIONS_PER_STEP_MAX) {
          throw new Error('it never comes to rest: an "always" or a message to itself is looping');
        }
      },
    };
    const actionExecutor = (action: ExecutableActionObject): void => this.record(action);
    const ignore = (): void => {};
    const scope = { self, system, actionExecutor, defer: ignore, emit: ignore, logger: ignore };
    return scope as unknown as AnyActorScope;
  }

  private record({ type, params, info, exec }: ExecutableActionObject): void {
    const { armed, cancelled } = this.reaction;
    if (type === 'xstate.emit') {
      this.obey((params as { event: Command }).event);
    } else if (type === 'xstate.raise') {
      const { event, id = event.type, delay } = params as Partial<Timer> & { event: Message };
      // XState would fire at once a timer whose delay is no number.
      if (delay === undefined && !event.type.startsWith('xstate.after.')) return;
      if (typeof delay !== 'number' || !(delay >= 0 && delay < Infinity)) {
        const shown = typeof delay === 'string' ? `"${delay}"` : delay;
        throw new Error(`the delay "${timerName(id)}" is ${shown}, which is no time`);
      }
      armed.push({ id, delay, event });
    } else if (type === 'xstate.cancel') {
      const { sendId } = params as { sendId: string };
      const fresh = armed.findLastIndex((timer) => timer.id === sendId);
      if (fresh >= 0) armed.splice(fresh, 1);
      else cancelled.push(sendId);
    } else if (type in REFUSED_ACTIONS) {
      throw new Error(refusalOf(REFUSED_ACTIONS[type]));
    } else {
      exec?.(info, params);
    }
  }

  private obey(command: Command): void {
    if (command.type === 'draw') {
      const { name, below } = command;
      if (!Number.isSafeInteger(below) || below < 1) {
        throw new Error(`it drew "${name}" below ${below}, which is not a positive integer`);
      }
      this.reaction.draws.push({ name, below });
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
      if (to === this.input.id) this.toSelf.push(event);
      else this.reaction.sends.push({ to, message, event });
    } else {
      const { type, to } = command as Message;
      if (to !== undefined && type === type.toUpperCase()) {
        throw new Error(`it emitted ${type}, which reaches nobody. ${HOW_TO_SEND}`);
      }
    }
  }

  private failure(where: string, cause: unknown): MachineError {
    const process = `${processName(this.input.id)} of "${this.machine.id}"`;
    return new MachineError(`${process} failed ${where}: ${messageOf(cause)}`, { cause });
  }
}
