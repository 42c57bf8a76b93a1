/// <reference lib="esnext.disposable" preserve="true" />
export { QuorateError } from '../core/index.js';
export { broadcastChannel } from './transports/broadcast-channel.js';
export { deploy } from './api/deploy.js';
export type { DeployedActor } from './api/deploy.js';
export type { LeaderTask, Leadership } from './api/leadership.js';
export { fromLeadership, fromLock } from './api/actors.js';
export type { LeadershipEvent, LockEvent } from './api/actors.js';
export type { CallHandler, CallOptions } from './api/calls.js';
export type { Job, JobRun } from './api/jobs.js';
export { LockLostError } from './api/locks.js';
export type {
  HeldLockInfo,
  Lock,
  LockInfo,
  LockMode,
  LockOptions,
  Locks,
  LocksSnapshot,
} from './api/locks.js';
export { memory } from './transports/memory.js';
export type { MemoryTransport } from './transports/memory.js';
export { join } from './api/node.js';
export type { ClusterNode } from './api/node.js';
export type { Problem } from './problems.js';
export type { DeployOptions, JoinOptions } from './settings.js';
export type { Status } from './api/status.js';
export type { Storage } from './runtime/storage.js';
export type { Connection, Inbox, Register, Transport } from './transports/transport.js';
