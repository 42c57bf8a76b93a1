import { indexedDbRegister } from './indexed-db.js';
import { threadRegister } from './threads.js';

/** The register of a `broadcastChannel`. Tabs and their workers have a location. */
export const channelRegister: typeof indexedDbRegister = (name) =>
  ('location' in globalThis ? indexedDbRegister : threadRegister)(name);
