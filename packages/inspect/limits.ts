/** The browser and WebSocket adapters silently drop old events and cut long lists. */
import type { WireEvent } from './wire.js';

interface BufferingAdapter {
  options?: {
    maxDeferredEvents?: number;
    serializationDepthLimit?: number;
    serialize?(event: WireEvent): WireEvent;
  };
  deferredEvents?: WireEvent[];
}

const DEFAULT_DEPTH_LIMIT = 10;

/**
 * The source of the browser adapter's default `serialize`, which also cuts a list after its tenth
 * item. The library does not export it. A user's own may redact, so nothing else is ever replaced.
 */
const DEFAULT_SERIALIZE =
  /^\(?([\w$]+)\)?\s*=>\s*JSON\.parse\([^{]*\(\1,\s*(void 0|undefined),\s*2,\s*\{\s*depthLimit/;

/** An adapter that kept only its last events would lose the actors, which are announced first. */
export function liftLimits(adapter: object): void {
  const { options } = adapter as BufferingAdapter;
  if (!options) return;
  options.maxDeferredEvents = Infinity;
  const { serialize, serializationDepthLimit: depth } = options;
  if (depth !== DEFAULT_DEPTH_LIMIT || !DEFAULT_SERIALIZE.test(String(serialize))) return;
  const withDefault = serialize!;
  // Our events are JSON already. The application's own actors may share the inspector.
  options.serialize = (event) => (isOurs(event) ? event : withDefault(event));
}

/** Begins the id of every actor of ours. */
export const SESSION_PREFIX = 'quorate:';

const isOurs = ({ sessionId }: WireEvent): boolean => sessionId.startsWith(SESSION_PREFIX);

const trimmedLengths = new WeakMap<object, number>();

/** Keeps the last `backlogMax` events, and of the older ones each actor and its last snapshot. */
export function trimBacklog(adapter: object, backlogMax: number): void {
  const buffering = adapter as BufferingAdapter;
  const events = buffering.deferredEvents ?? [];
  if (events.length < 2 * Math.max(backlogMax, trimmedLengths.get(adapter) ?? 0)) return;
  const kept = new Map<string, WireEvent>();
  for (const event of events.slice(0, -backlogMax)) {
    if (event.type !== '@xstate.event') kept.set(`${event.type} ${event.sessionId}`, event);
  }
  buffering.deferredEvents = [...kept.values(), ...events.slice(-backlogMax)];
  trimmedLengths.set(adapter, buffering.deferredEvents.length);
}
