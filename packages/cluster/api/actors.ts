/** Locks and leadership as actor logic, for an XState app to `invoke`. */
import type { AnyActorRef, EventObject, ObservableActorLogic } from 'xstate';
import { fromEventObservable, parentOf } from '../../core/xstate/index.js';
import type { LockOptions } from './locks.js';
import { hasTasks, type ClusterNode } from './node.js';

export type LockEvent =
  | { type: 'lock.granted'; name: string; token: number; signal: AbortSignal }
  | { type: 'lock.lost'; name: string }
  /** Only with `ifAvailable`. */
  | { type: 'lock.unavailable'; name: string };

export type LeadershipEvent =
  { type: 'leadership.granted'; term: number; signal: AbortSignal } | { type: 'leadership.lost' };

type Logic<Event extends EventObject, Input = unknown> = ObservableActorLogic<Event, Input>;

interface Invocation<Event, Input> {
  input: Input;
  /** Its parent comes from a snapshot, and may believe that it still holds the grant. */
  isRestored: boolean;
  send(event: Event): void;
  stopped: AbortSignal;
}

const ORPHAN_CHECK_MS = 100;

const hasFailedAncestor = (actor: AnyActorRef): boolean => {
  const parent = parentOf(actor);
  return !!parent && (parent.getSnapshot().status === 'error' || hasFailedAncestor(parent));
};

/** Logic that sends its parent events from its start until `stopped` aborts. */
function sending<Event extends EventObject, Input>(
  start: (invocation: Invocation<Event, Input>) => Promise<unknown>,
): Logic<Event, Input> {
  const restored = new WeakSet<AnyActorRef>();
  const logic = fromEventObservable<Event, Input>(({ input, self }) => ({
    subscribe(observer) {
      const stop = new AbortController();
      const { signal: stopped } = stop;
      const { next, error } =
        typeof observer === 'function' ? { next: observer, error: null } : observer;
      const send = (event: Event): void => (stopped.aborted ? undefined : next?.(event));
      // XState leaves the children of a failed machine running. Subscribing to the machine would
      // tell of that at once, but would count as handling its error.
      const check = setInterval(() => hasFailedAncestor(self) && stop.abort(), ORPHAN_CHECK_MS);
      void start({ input, isRestored: restored.has(self), send, stopped })
        .catch((cause) => stopped.aborted || error?.(cause))
        .finally(() => clearInterval(check));
      return { unsubscribe: () => stop.abort() };
    },
  }));
  return {
    ...logic,
    restoreSnapshot(snapshot, scope) {
      restored.add(scope.self);
      return logic.restoreSnapshot!(snapshot, scope);
    },
  };
}

const whenAborted = (signal: AbortSignal, then: () => void): void =>
  signal.aborted ? then() : signal.addEventListener('abort', then, { once: true });

/**
 * Asks for a lock, and holds it for as long as the state that invokes it is active. The parent is
 * sent `lock.granted`, and `lock.lost` if it must stop. A request that fails goes to `onError`.
 *
 * @example invoke: { src: fromLock(node, 'report') }
 * @example invoke: { src: fromLock(node, ({ input }) => input.id), input: { id: 'report' } }
 */
export function fromLock<Input = unknown>(
  node: ClusterNode,
  naming: string | ((args: { input: Input }) => string),
  options: Omit<LockOptions, 'signal'> = {},
): Logic<LockEvent, Input> {
  return sending<LockEvent, Input>(async ({ input, isRestored, send, stopped }) => {
    const name = typeof naming === 'function' ? naming({ input }) : naming;
    const lost = { type: 'lock.lost', name } as const;
    if (isRestored) send(lost);
    let granted = false;
    // A steal never waits, and takes no signal.
    const withdrawal = options.steal ? {} : { signal: stopped };
    try {
      await node.locks.request(name, { ...options, ...withdrawal }, (lock) => {
        if (!lock) return send({ type: 'lock.unavailable', name });
        granted = true;
        send({ type: 'lock.granted', name, token: lock.token, signal: lock.signal });
        whenAborted(lock.signal, () => send(lost));
        return new Promise<void>((resolve) => whenAborted(stopped, resolve));
      });
    } catch (error) {
      if (!granted) throw error;
    }
  });
}

/**
 * Sends the parent `leadership.granted` each time that the node becomes the leader, and
 * `leadership.lost` when that ends. When the state is left, the node resigns unless it has another task.
 *
 * @example invoke: { src: fromLeadership(node) }
 */
export function fromLeadership(node: ClusterNode): Logic<LeadershipEvent> {
  const lost = { type: 'leadership.lost' } as const;
  return sending<LeadershipEvent, unknown>(async ({ isRestored, send, stopped }) => {
    if (isRestored) send(lost);
    let leads = false;
    const stop = node.whileLeader(({ term, signal }) => {
      leads = true;
      send({ type: 'leadership.granted', term, signal });
      return new Promise<void>((resolve) =>
        whenAborted(signal, () => {
          leads = false;
          send(lost);
          resolve();
        }),
      );
    });
    await new Promise<void>((resolve) => {
      const unsubscribe = node.subscribe(({ state }) => state === 'left' && resolve());
      whenAborted(stopped, () => {
        const led = leads;
        stop();
        unsubscribe();
        if (led && !hasTasks(node)) node.resign();
        resolve();
      });
    });
  });
}
