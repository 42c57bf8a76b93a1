/** Locks and leadership as actor logic, for an XState app to `invoke`. */
import type { EventObject, ObservableActorLogic } from 'xstate';
import type { LockOptions } from './locks.js';
import type { ClusterNode } from './node.js';
import { fromEventObservable } from '../../core/xstate/index.js';

export type LockEvent =
  | { type: 'lock.granted'; name: string; token: number; signal: AbortSignal }
  | { type: 'lock.lost'; name: string }
  /** Only with `ifAvailable`. */
  | { type: 'lock.unavailable'; name: string };

export type LeadershipEvent =
  { type: 'leadership.granted'; term: number; signal: AbortSignal } | { type: 'leadership.lost' };

type Logic<Event extends EventObject> = ObservableActorLogic<Event, unknown>;

const RESTORED = Symbol('restored');

/** Logic that sends its parent events from its start until `stopped` aborts. */
function sending<Event extends EventObject>(
  lost: Event,
  start: (send: (event: Event) => void, stopped: AbortSignal) => Promise<unknown> | void,
): Logic<Event> {
  const logic = fromEventObservable<Event, unknown>(({ input }) => ({
    subscribe(observer) {
      const stop = new AbortController();
      const { next, error } =
        typeof observer === 'function' ? { next: observer, error: null } : observer;
      const send = (event: Event): void => (stop.signal.aborted ? undefined : next?.(event));
      // A parent that is restored from a snapshot may believe that it still holds the grant.
      if (input === RESTORED) send(lost);
      start(send, stop.signal)?.catch((cause) => stop.signal.aborted || error?.(cause));
      return { unsubscribe: () => stop.abort() };
    },
  }));
  return {
    ...logic,
    restoreSnapshot: (snapshot, scope) =>
      ({ ...logic.restoreSnapshot!(snapshot, scope), input: RESTORED }) as never,
  };
}

const whenAborted = (signal: AbortSignal, then: () => void): void =>
  signal.aborted ? then() : signal.addEventListener('abort', then, { once: true });

/**
 * Asks for a lock, and holds it for as long as the state that invokes it is active. The parent is
 * sent `lock.granted`, and `lock.lost` if it must stop. A request that fails goes to `onError`.
 *
 * @example invoke: { src: fromLock(node, 'report') }
 */
export function fromLock(
  node: ClusterNode,
  name: string,
  options: Omit<LockOptions, 'signal'> = {},
): Logic<LockEvent> {
  const lost = { type: 'lock.lost', name } as const;
  return sending<LockEvent>(lost, async (send, stopped) => {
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
 * `leadership.lost` when that ends. If the node leads when the state is left, it resigns.
 *
 * @example invoke: { src: fromLeadership(node) }
 */
export function fromLeadership(node: ClusterNode): Logic<LeadershipEvent> {
  const lost = { type: 'leadership.lost' } as const;
  return sending<LeadershipEvent>(lost, (send, stopped) => {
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
    whenAborted(stopped, () => {
      const led = leads;
      stop();
      if (led) node.resign();
    });
  });
}
