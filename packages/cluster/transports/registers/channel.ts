import { indexedDbRegister } from './indexed-db.js';
import { threadRegister } from './threads.js';

/** The register of a `broadcastChannel`. Deno has a location and Web Locks, but no IndexedDB. */
export const channelRegister: typeof threadRegister = (name) =>
  ('indexedDB' in globalThis ? indexedDbRegister : threadRegister)(name);
