/** Hands our wire events to an inspector of `@statelyai/inspect`. */
import { QuorateError } from '../core/errors.js';
import { actorLike } from '../core/xstate/index.js';
import { liftLimits, trimBacklog } from './limits.js';
import type { LibraryInspector, WireEvent } from './wire.js';

export type Send = (event: WireEvent) => void;

/** What any factory of `@statelyai/inspect` returns, or a function that takes its wire events. */
export type Inspector = LibraryInspector | Send;

/** For the factories of `@statelyai/inspect`, which by default keep 200 events, 10 levels deep. */
export const INSPECTOR_OPTIONS = { maxDeferredEvents: Infinity, serializationDepthLimit: 1_000 };

function checkInspector(inspector: LibraryInspector): void {
  if (typeof inspector.adapter?.send === 'function') return;
  // Without a window, `createBrowserInspector` returns a bare adapter that does nothing.
  throw new QuorateError(
    'send' in inspector
      ? '`inspect` was given an adapter, which is what createBrowserInspector() returns outside ' +
          'a browser. In Node or a worker, use createWebSocketInspector() or a function.'
      : '`inspect` takes the inspector itself, and not its `.inspect`.',
  );
}

/** Calls the inspector's manual API, which applies the user's filter, sanitizers and `serialize`. */
function submit(inspector: LibraryInspector, wire: WireEvent): void {
  const { sessionId } = wire;
  if (wire.type === '@xstate.event') {
    inspector.event(sessionId, wire.event, { source: wire.sourceId });
  } else if (wire.type === '@xstate.snapshot') {
    inspector.snapshot(sessionId, wire.snapshot, { event: wire.event });
  } else {
    const actor = actorLike(sessionId, wire.parentId, wire.name);
    inspector.actor(actor, { context: {}, ...wire.snapshot });
  }
}

/** Puts back what the manual API has no parameter for. A chart that the user removed stays out. */
function complete(event: WireEvent, wire: WireEvent): WireEvent {
  const completed = { ...event, id: wire.id, rootId: wire.rootId };
  if (completed.type !== '@xstate.actor' || wire.type !== '@xstate.actor') return completed;
  const untouched = completed.definition === JSON.stringify({ id: wire.name });
  return untouched ? { ...completed, definition: wire.definition } : completed;
}

/** `backlogMax` bounds what the inspector keeps for a window that connects late. */
export function senderTo(inspector: Inspector, backlogMax = Infinity): Send {
  if (typeof inspector === 'function') return inspector;
  checkInspector(inspector);
  const { adapter } = inspector;
  liftLimits(adapter);
  return (wire) => {
    const { send } = adapter;
    adapter.send = (event) => send.call(adapter, complete(event, wire));
    try {
      submit(inspector, wire);
    } finally {
      adapter.send = send;
    }
    trimBacklog(adapter, backlogMax);
  };
}
