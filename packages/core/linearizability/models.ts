import type { Json, Message } from '../contract.js';

/** What an operation does. Without `state` it changes nothing, and without `result` it gives null. */
export interface Effect<State> {
  state?: State;
  result?: Json;
}

/** How an object behaves when its operations come one at a time. */
export interface SequentialModel<State extends Json = Json> {
  initial: State;
  /** Pure functions, by the type of the event that calls them. */
  operations: Readonly<Record<string, (state: State, call: Message) => Effect<State>>>;
  /** The operations that never change the state. One that never returns can then be forgotten. */
  readOnly?: readonly string[];
  /**
   * Splits the object into independent parts, each of which starts as `initial`. A history is
   * linearizable exactly when that of every part is, and small parts are much cheaper to check.
   */
  keyOf?(call: Message): Json | undefined;
}

/** One value, with the calls `{ type: 'read' }` and `{ type: 'write', value }`. */
export const registerModel = (initial: Json = null): SequentialModel => ({
  initial,
  operations: {
    read: (state) => ({ result: state }),
    write: (_state, { value = null }) => ({ state: value }),
  },
  readOnly: ['read'],
});

/**
 * A map, with the calls `{ type: 'get', key }`, `{ type: 'put', key, value }` and
 * `{ type: 'delete', key }`. A key that is absent reads as null.
 */
export const keyValueModel = (): SequentialModel => ({
  initial: null,
  operations: {
    get: (state) => ({ result: state }),
    put: (_state, { value = null }) => ({ state: value }),
    delete: () => ({ state: null }),
  },
  readOnly: ['get'],
  keyOf: ({ key }) => key,
});
