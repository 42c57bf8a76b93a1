import type { Actor, ActorLogic, AnyMachineSnapshot } from 'xstate';
import { processName, type Message } from '../../core/index.js';
import { createActor } from '../../core/xstate/index.js';
import type { Host } from './host.js';
import type { Interpreter, LocalState, Reaction } from './reaction.js';

/** Runs a host's steps inside an XState actor, to which the application can subscribe. */
export class LiveActor implements Interpreter {
  actor!: Actor<ActorLogic<AnyMachineSnapshot, Message>>;
  private local!: LocalState;
  private reaction: Reaction | undefined;
  private failure: unknown;

  constructor(
    private readonly host: Host,
    private readonly logger: (...words: unknown[]) => void,
  ) {}

  start(): Reaction {
    const { host } = this;
    const start = (this.local = this.reaction = host.start());
    const logic: ActorLogic<AnyMachineSnapshot, Message> = {
      config: host.machine.config,
      getInitialSnapshot: () => start.snapshot,
      getPersistedSnapshot: host.machine.getPersistedSnapshot,
      transition: (_, event) => {
        this.reaction = undefined;
        return (this.reaction = host.react(this.local, event)).snapshot;
      },
    };
    this.actor = createActor(logic, { id: processName(host.input.id) });
    // A standalone machine's failure comes as a snapshot, which a property judges.
    this.actor.subscribe({ error: (error) => (this.failure = this.reaction ? undefined : error) });
    this.actor.start();
    return this.logged(start);
  }

  /** Throws a `MachineError` if the machine fails, now and on every later call. */
  react(local: LocalState, event: Message): Reaction {
    if (this.failure) throw this.failure;
    // XState warns of an event for an actor that has reached a final state.
    if (local.snapshot.status !== 'active') return this.host.react(local, event);
    this.local = local;
    this.actor.send(event);
    if (this.failure) throw this.failure;
    return this.logged(this.reaction!);
  }

  private logged(reaction: Reaction): Reaction {
    for (const words of reaction.logs) this.logger(...words);
    return reaction;
  }
}
