/** By "browser" in package.json, a bundler takes this for channel.ts, and leaves Node's files out. */
export { indexedDbRegister as channelRegister } from './indexed-db.js';
