/**
 * The one place that relies on more of XState than it documents, and that calls its functions.
 * The agreement tests run generated charts here and under a bare `createActor`, on the oldest and
 * the newest version that is supported.
 */
export * from './actors.js';
export * from './built-ins.js';
export * from './library.js';
export * from './logic.js';
export * from './names.js';
export * from './snapshots.js';
export * from './system.js';
