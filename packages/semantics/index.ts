export { Host } from './host.js';
export type { LocalState, Reaction, Send, Timer } from './host.js';
export { durablePart, LiveProcess } from './live.js';
export type { Process } from './live.js';
export type { Observer } from './observer.js';
