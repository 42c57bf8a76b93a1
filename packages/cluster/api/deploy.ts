import type {
  AnyMachineSnapshot,
  AnyStateMachine,
  Observer,
  SnapshotFrom,
  Subscription,
} from 'xstate';
import {
  familyOf,
  handles,
  messageOf,
  QuorateError,
  suggest,
  type Algorithm,
  type Message,
} from '../../core/index.js';
import { isBuiltIn, toObserver } from '../../core/xstate/index.js';
import { quote, reporter } from '../problems.js';
import { Runtime } from '../runtime/runtime.js';
import { loadStored } from '../runtime/storage.js';
import { resolveDeployment, type DeployOptions, type Settings } from '../settings.js';
import { PACKET_LENGTH_MAX } from '../wire/link.js';

/** One process of an algorithm on a real network. Its functions need no `this`. */
export interface DeployedActor<Snapshot = AnyMachineSnapshot> extends AsyncDisposable {
  readonly id: string;
  /** The process with the id n in the chart is `members[n - 1]`. */
  readonly members: readonly string[];
  /** Gives the chart an event of the application. */
  send(event: Message): void;
  /** Hears the outputs of one type, or with `*` of all, once the state behind them is stored. */
  on(type: string, handler: (output: Message) => void): Subscription;
  subscribe(observer: Observer<Snapshot>): Subscription;
  subscribe(
    next?: (snapshot: Snapshot) => void,
    error?: (error: unknown) => void,
    complete?: () => void,
  ): Subscription;
  getSnapshot(): Snapshot;
  /** Finishes the last save, sends the last messages and disconnects. */
  stop(): Promise<void>;
}

type SnapshotOf<A> = A extends { machine: infer Machine extends AnyStateMachine }
  ? SnapshotFrom<Machine>
  : A extends { roles: Record<string, { machine: infer Machine extends AnyStateMachine }> }
    ? SnapshotFrom<Machine>
    : AnyMachineSnapshot;

/** It leaves room for what a chart adds when it sends the event's data on. */
const EVENT_LENGTH_MAX = PACKET_LENGTH_MAX - 4096;

function checkEvent({ algorithm, machine, input }: Settings, event: Message): Message {
  if (typeof event?.type !== 'string') {
    throw new QuorateError(`send takes an event, as in send({ type: 'begin' }).`);
  }
  if (!handles(machine, event.type) && event.type !== familyOf(algorithm).grant?.cancel) {
    const owner = `${input.role ? `The role "${input.role}" of ` : ''}"${algorithm.name}"`;
    const own = machine.events.filter((type: string) => !isBuiltIn(type) && /^\p{Ll}/u.test(type));
    throw new QuorateError(
      `${owner} has no event ${quote(event.type)}. ${suggest(event.type, own)}`,
    );
  }
  let text: string;
  try {
    text = JSON.stringify(event);
  } catch (cause) {
    throw new QuorateError(`The event ${quote(event.type)} is not JSON: ${messageOf(cause)}`);
  }
  if (text.length > EVENT_LENGTH_MAX) {
    const limit = `and no more than ${EVENT_LENGTH_MAX} fit a message`;
    throw new QuorateError(
      `The event ${quote(event.type)} has ${text.length} characters of JSON, ${limit}.`,
    );
  }
  // A copy in the form that peers and storage will see, which the caller can no longer change.
  return JSON.parse(text);
}

class Deployment implements DeployedActor {
  readonly id: string;
  readonly members: readonly string[];
  readonly runtime: Runtime;
  private readonly observers = new Set<Observer<AnyMachineSnapshot>>();
  private readonly handlers = new Set<{ type: string; handler: (output: Message) => void }>();
  private published: AnyMachineSnapshot | undefined;
  /** The last snapshot, once the actor has stopped or failed. */
  private final: AnyMachineSnapshot | undefined;
  private stopping: Promise<void> | undefined;

  constructor(settings: Settings) {
    this.id = settings.id;
    this.members = Object.freeze([...settings.members]);
    this.runtime = new Runtime(
      settings,
      {
        changed: () => this.publish(this.getSnapshot()),
        emitted: (output) => this.runtime.defer(() => this.emit(output)),
        failed: (error) => void this.end({ status: 'error', error }),
      },
      reporter(settings.id, settings.onProblem),
    );
  }

  /** Overdue timers fire first, so that after a pause it shows no right that has ended. */
  readonly getSnapshot = (): AnyMachineSnapshot => {
    if (!this.final) this.runtime.catchUp();
    return this.final ?? this.runtime.instances.sharedSnapshot!;
  };

  readonly send = (event: Message): void => {
    const copy = checkEvent(this.runtime.settings, event);
    if (!this.final) this.runtime.dispatch(undefined, copy);
  };

  readonly on = (type: string, handler: (output: Message) => void): Subscription => {
    if (typeof type !== 'string' || typeof handler !== 'function') {
      throw new QuorateError(`on takes the type of an output, or '*', and a function.`);
    }
    const entry = { type, handler };
    this.handlers.add(entry);
    return { unsubscribe: () => void this.handlers.delete(entry) };
  };

  readonly subscribe = (
    next?: Observer<AnyMachineSnapshot> | ((snapshot: AnyMachineSnapshot) => void),
    error?: (error: unknown) => void,
    complete?: () => void,
  ): Subscription => {
    const observer = toObserver(next, error, complete);
    const snapshot = this.getSnapshot();
    if (snapshot.status === 'active') this.observers.add(observer);
    else this.finish(observer, snapshot);
    return { unsubscribe: () => void this.observers.delete(observer) };
  };

  readonly stop = (): Promise<void> => this.end({ status: 'stopped' });

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  private end(outcome: { status: 'stopped' | 'error'; error?: unknown }): Promise<void> {
    if (this.stopping) return this.stopping;
    const final = (this.final = { ...this.getSnapshot(), ...outcome } as AnyMachineSnapshot);
    // Not from within the step that has failed.
    return (this.stopping = Promise.resolve().then(async () => {
      // Only a chart with leases gives rights that the application may still be using.
      await this.runtime.stop({ released: !this.runtime.settings.algorithm.deadlines });
      for (const observer of this.observers) this.finish(observer, final);
      this.handlers.clear();
    }));
  }

  private publish(snapshot: AnyMachineSnapshot): void {
    if (snapshot === this.published || this.final) return;
    this.published = snapshot;
    this.runtime.defer(() => {
      for (const observer of this.observers) {
        this.call(() => observer.next?.(snapshot));
        if (snapshot.status === 'done') this.finish(observer, snapshot);
      }
    });
  }

  private emit(output: Message): void {
    for (const { type, handler } of this.handlers) {
      if (type === '*' || type === output.type) this.call(() => handler(output));
    }
  }

  private finish(
    observer: Observer<AnyMachineSnapshot>,
    { status, error }: AnyMachineSnapshot,
  ): void {
    this.observers.delete(observer);
    this.call(() => (status === 'error' ? observer.error?.(error) : observer.complete?.()));
  }

  private call(listener: () => void): void {
    try {
      listener();
    } catch (cause) {
      const message = `A listener failed: ${messageOf(cause)}`;
      this.runtime.report({ kind: 'callback', message, cause });
    }
  }
}

/**
 * Runs one process of any algorithm on a transport. It resolves without waiting for the others.
 *
 * @example
 * const members = { coordinator: ['c'], participant: ['x', 'y'] };
 * const actor = await deploy(twoPhaseCommit, { id: 'x', members, transport, storage });
 * actor.on('decided', ({ outcome }) => console.log(outcome));
 */
export async function deploy<A extends Algorithm>(
  algorithm: A,
  options: DeployOptions,
): Promise<DeployedActor<SnapshotOf<A>>> {
  const settings = resolveDeployment(algorithm, options);
  const actor = new Deployment(settings);
  await actor.runtime.start(await loadStored(settings));
  return actor as DeployedActor as DeployedActor<SnapshotOf<A>>;
}
