import type { StatelyInspectionEvent } from '@statelyai/inspect';
import type { AnyEventObject, MachineContext } from 'xstate';
import { QuorateError } from '../core/errors.js';

export type Send = (event: StatelyInspectionEvent) => void;

/** What any factory of `@statelyai/inspect` returns, or a function that takes its wire events. */
export type Inspector = { adapter: { send: Send } } | Send;

/** For the factories of `@statelyai/inspect`, which by default keep 200 events, 10 levels deep. */
export const INSPECTOR_OPTIONS = { maxDeferredEvents: Infinity, serializationDepthLimit: 1_000 };

/** The options that the browser and WebSocket adapters keep. */
interface AdapterOptions {
  maxDeferredEvents?: number;
  filter?(event: StatelyInspectionEvent): boolean;
  sanitizeEvent?(event: AnyEventObject): AnyEventObject;
  sanitizeContext?(context: MachineContext): MachineContext;
}

const optionsOf = (inspector: Inspector): AdapterOptions =>
  (inspector as { adapter?: { options?: AdapterOptions } }).adapter?.options ?? {};

/**
 * A simulated run is over before an inspector has connected. An adapter that kept only its last
 * events would lose the processes themselves, which come first.
 */
export function keepBacklog(inspector: Inspector): void {
  optionsOf(inspector).maxDeferredEvents = Infinity;
}

/** Only the adapter takes events with our own senders and roots, so its options are applied here. */
export function senderTo(inspector: Inspector): Send {
  if (typeof inspector === 'function') return inspector;
  if (typeof inspector.adapter?.send !== 'function') {
    throw new QuorateError('`inspect` takes the inspector itself, and not its `.inspect`.');
  }
  const { filter, sanitizeEvent, sanitizeContext } = optionsOf(inspector);
  return (wire) => {
    if (filter?.(wire) === false) return;
    if (sanitizeEvent && 'event' in wire) wire.event = sanitizeEvent(wire.event);
    if (sanitizeContext && 'snapshot' in wire && 'context' in wire.snapshot) {
      wire.snapshot.context = sanitizeContext(wire.snapshot.context);
    }
    inspector.adapter.send(wire);
  };
}
