import {
  createActor,
  type Actor,
  type ActorLogic,
  type AnyMachineSnapshot,
  type AnyStateMachine,
} from 'xstate';
import { processName, type JsonObject, type Message, type ProcessInput } from '../core/contract.js';
import { Host, type Reaction } from './host.js';

/** One running instance of a machine. */
export interface Process {
  /** The latest reaction. At first it is that of the start, which may have armed timers. */
  readonly latest: Reaction;
  react(event: Message): Reaction;
}

/**
 * A process as a live XState actor, under the host's rules. The caller carries out each reaction:
 * it routes the sends, keeps the timers and answers the draws.
 */
export class LiveProcess implements Process {
  latest: Reaction;
  /** Subscribe to it, or read its snapshot. Events go through `react`. */
  readonly actor: Actor<ActorLogic<AnyMachineSnapshot, Message>>;
  private failure: unknown;

  constructor(machine: AnyStateMachine, input: ProcessInput) {
    const host = new Host(machine, input);
    this.latest = host.start();
    const logic: ActorLogic<AnyMachineSnapshot, Message> = {
      config: machine.config,
      getInitialSnapshot: () => this.latest.snapshot,
      getPersistedSnapshot: machine.getPersistedSnapshot,
      transition: (_snapshot, event) => (this.latest = host.react(this.latest, event)).snapshot,
    };
    this.actor = createActor(logic, { id: processName(input.id) });
    this.actor.subscribe({ error: (error) => (this.failure = error) });
    this.actor.start();
  }

  /** Throws a `MachineError` if the machine fails, now and on every later call. */
  react(event: Message): Reaction {
    const before = this.latest;
    this.actor.send(event);
    if (this.failure) throw this.failure;
    // An actor that has reached a final state takes no events.
    return this.latest === before ? { ...before, ...NOTHING } : this.latest;
  }
}

const NOTHING = {
  sends: [],
  draws: [],
  cancelled: [],
  armed: [],
  transitions: [],
  state: undefined,
  tags: undefined,
};

/** The part of a context that survives a restart, or nothing if the algorithm keeps nothing. */
export const durablePart = (
  keys: readonly string[] | undefined,
  context: JsonObject,
): JsonObject | undefined => keys && Object.fromEntries(keys.map((key) => [key, context[key]]));
