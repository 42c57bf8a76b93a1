import { toObserver, type AnyMachineSnapshot, type Observer, type Subscription } from 'xstate';
import type { Message } from '../../core/index.js';
import { referenceTo, RUNNING, type ActorInternals } from '../actors/references.js';
import type { ActorSystem } from '../actors/system.js';

/** The `self` of a process's machine, and the parent of its children. */
export class RootActor {
  readonly isProcess = true;
  readonly _processingStatus = RUNNING;
  readonly sessionId: string;
  system!: ActorSystem;
  /** Only real effects subscribe. */
  observers: Set<Observer<AnyMachineSnapshot>> | undefined;

  constructor(
    readonly id: string,
    readonly _parent: object | undefined,
    readonly getSnapshot: () => AnyMachineSnapshot,
    readonly _send: (event: Message) => void,
  ) {
    this.sessionId = id;
  }

  readonly send = (event: Message): void =>
    this.system._relay(undefined, this as unknown as ActorInternals, event);

  subscribe(listener: Parameters<typeof toObserver<AnyMachineSnapshot>>[0]): Subscription {
    const observer = toObserver(listener);
    (this.observers ??= new Set()).add(observer);
    return { unsubscribe: () => this.observers!.delete(observer) };
  }

  toJSON(): object {
    return referenceTo('');
  }
}
