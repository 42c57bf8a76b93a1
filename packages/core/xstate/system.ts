/** What XState's actors ask of their system and their parent, so that a host can stand in for both. */
import type {
  AnyActorScope,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyTransitionDefinition,
  ExecutableActionObject,
  Observer,
  Subscription,
} from 'xstate';
import { parentOf, referenceTo, RUNNING, stopActor, type Actor } from './actors.js';
import { toObserver } from './library.js';

interface Inspection {
  type: string;
  actorRef: Actor;
  snapshot: AnyMachineSnapshot;
  _transitions: AnyTransitionDefinition[];
}

export interface Scheduler {
  schedule(source: Actor, target: Actor, event: AnyEventObject, delay: number, id?: string): void;
  cancel(source: Actor, id: string): void;
  cancelAll(source: Actor): void;
}

/** An actor system that keeps the registry of system ids, and leaves the rest to its subclass. */
export abstract class System {
  abstract readonly scheduler: Scheduler;
  readonly bySystemId = new Map<string, Actor>();

  /** The session id of an actor that is being created. */
  protected abstract newId(): string;
  /** A new actor is about to compute its first snapshot. */
  protected abstract adopt(actor: Actor): void;
  protected abstract log(words: unknown[]): void;
  protected abstract tookMicrostep(
    actor: Actor,
    snapshot: AnyMachineSnapshot,
    taken: AnyTransitionDefinition[],
  ): void;
  abstract relay(source: Actor | undefined, target: Actor, event: AnyEventObject): void;

  get(systemId: string): Actor | undefined {
    return this.bySystemId.get(systemId);
  }

  getAll(): Record<string, Actor> {
    return Object.fromEntries(this.bySystemId);
  }

  readonly _logger = (...words: unknown[]): void => this.log(words);

  _bookId(): string {
    return this.newId();
  }

  _register(): void {}

  _unregister(actor: Actor): void {
    for (const [id, known] of this.bySystemId) if (known === actor) this.bySystemId.delete(id);
  }

  _set(systemId: string, actor: Actor): void {
    if ((this.bySystemId.get(systemId) ?? actor) !== actor) {
      throw new Error(`Actor with system ID '${systemId}' already exists.`);
    }
    this.bySystemId.set(systemId, actor);
  }

  _relay(source: Actor | undefined, target: Actor, event: AnyEventObject): void {
    this.relay(source, target, event);
  }

  _sendInspectionEvent({ type, actorRef, snapshot, _transitions }: Inspection): void {
    if (type === '@xstate.microstep') this.tookMicrostep(actorRef, snapshot, _transitions);
    else if (type === '@xstate.actor') this.adopt(actorRef);
  }
}

/** The `self` of a machine whose steps a host takes, and the parent of its children. */
export class RootActor {
  readonly isProcess = true;
  readonly _processingStatus = RUNNING;
  readonly sessionId: string;
  system!: System;
  /** Only real effects subscribe. */
  observers: Set<Observer<AnyMachineSnapshot>> | undefined;

  constructor(
    readonly id: string,
    readonly _parent: object | undefined,
    readonly getSnapshot: () => AnyMachineSnapshot,
    readonly _send: (event: AnyEventObject) => void,
  ) {
    this.sessionId = id;
  }

  get ref(): Actor {
    return this as unknown as Actor;
  }

  readonly send = (event: AnyEventObject): void => this.system.relay(undefined, this.ref, event);

  subscribe(listener: Parameters<typeof toObserver<AnyMachineSnapshot>>[0]): Subscription {
    const observer = toObserver(listener);
    (this.observers ??= new Set()).add(observer);
    return { unsubscribe: () => this.observers!.delete(observer) };
  }

  getPersistedSnapshot(): unknown {
    const snapshot = this.getSnapshot();
    return snapshot.machine.getPersistedSnapshot(snapshot);
  }

  readonly toJSON = (): object => referenceTo('');

  /** The actor scope to give to the machine's `transition`. */
  scopeWith(effects: {
    actionExecutor(action: ExecutableActionObject): void;
    defer(work: () => void): void;
    emit(event: AnyEventObject): void;
  }): AnyActorScope {
    const { id, system } = this;
    const stopChild = (child: Actor): void => {
      if (parentOf(child) !== this.ref)
        throw new Error(`it cannot stop ${child.id}, which is not its child`);
      stopActor(child);
    };
    const scope = { self: this, system, id, sessionId: id, logger: system._logger, stopChild };
    return { ...scope, ...effects } as unknown as AnyActorScope;
  }
}
