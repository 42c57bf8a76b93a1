/**
 * Keeps the top level of an app's modules from reaching the network, writing files or starting
 * programs. It stops accidents, and is no defence against hostile code or native add-ons.
 */
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { devNull } from 'node:os';
import workerThreads from 'node:worker_threads';

type Call = (this: unknown, ...args: unknown[]) => unknown;

export interface Sandbox {
  /** Notes an effect that was prevented, and gives a value in the place of its result. */
  prevented(effect: string): unknown;
  /** A timer of the code would keep the command alive. */
  noteTimer(timer: NodeJS.Timeout): void;
}

/** It follows the code into its promises and callbacks, and leaves the command's own work alone. */
const current = new AsyncLocalStorage<Sandbox>();

const FILE_CHANGES =
  /^(writeFile|appendFile|mkdir|mkdtemp|rm|rmdir|unlink|rename|cp|copyFile|truncate|link|symlink|l?chmod|l?chown|l?utimes)(Sync)?$/;
const WRITING = fs.constants.O_WRONLY | fs.constants.O_RDWR | fs.constants.O_CREAT;

function intercept(
  owner: object,
  names: RegExp,
  instead: (sandbox: Sandbox, call: { self: unknown; args: unknown[]; real: Call }) => unknown,
): void {
  for (const name of Object.getOwnPropertyNames(owner).filter((key) => names.test(key))) {
    const real: unknown = Reflect.get(owner, name);
    if (typeof real !== 'function') continue;
    const guarded = new Proxy(real as Call, {
      apply(_, self, args) {
        const sandbox = current.getStore();
        if (!sandbox) return Reflect.apply(real, self, args);
        return instead(sandbox, { self, args, real: real as Call });
      },
      construct(_, args, subclass) {
        const sandbox = current.getStore();
        if (!sandbox) return Reflect.construct(real, args, subclass);
        return instead(sandbox, { self: undefined, args, real: real as Call }) as object;
      },
    });
    Reflect.set(owner, name, guarded);
  }
}

let isInstalled = false;

function install(): void {
  isInstalled = true;
  const [network, files] = ['the network', 'writing files'];
  const prevent = (owner: object, names: RegExp, effect: string): void =>
    intercept(owner, names, ({ prevented }) => prevented(effect));
  const preventAsync = (owner: object, names: RegExp, effect: string): void =>
    intercept(owner, names, async ({ prevented }) => prevented(effect));

  // The command never fetches, and a machine's `assign` must not either, long after it has loaded.
  globalThis.fetch = () => new Promise(() => {});
  preventAsync(globalThis, /^fetch$/, network);
  prevent(globalThis, /^(WebSocket|EventSource)$/, network);
  for (const { prototype } of [net.Socket, net.Server, dgram.Socket]) {
    intercept(prototype, /^(connect|listen|bind|send)$/, ({ prevented }, { self }) => {
      prevented(network);
      // Like a socket that is still connecting, it holds back what is written to it.
      return Object.assign(self as object, { connecting: true });
    });
  }
  const lookUps = /^(lookup|resolve|reverse)/;
  for (const owner of [dns, dns.Resolver.prototype]) prevent(owner, lookUps, network);
  for (const owner of [dns.promises, dns.promises.Resolver.prototype])
    preventAsync(owner, lookUps, network);

  prevent(fs, FILE_CHANGES, files);
  preventAsync(fs.promises, FILE_CHANGES, files);
  for (const owner of [fs, fs.promises]) {
    intercept(owner, /^open(Sync)?$/, ({ prevented }, { args, real }) => {
      const [, flags, ...rest] = args;
      const writes =
        typeof flags === 'number'
          ? flags & WRITING
          : typeof flags === 'string' && /[wa+]/.test(flags);
      return writes ? (prevented(files), real(devNull, 'r+', ...rest)) : real(...args);
    });
  }

  prevent(childProcess, /^(spawn|exec|fork)/, 'starting programs');
  // The promisified forms do not go through those.
  prevent(childProcess.ChildProcess.prototype, /^spawn$/, 'starting programs');
  prevent(workerThreads, /^Worker$/, 'starting programs');
  intercept(process, /^exit$/, () => {
    throw new Error('It calls process.exit.');
  });
  intercept(globalThis, /^set(Timeout|Interval)$/, ({ noteTimer }, { args, real }) => {
    const timer = real(...args) as NodeJS.Timeout;
    noteTimer(timer);
    return timer;
  });
  syncBuiltinESMExports();
}

export function inSandbox<Result>(sandbox: Sandbox, run: () => Result): Result {
  if (!isInstalled) install();
  return current.run(sandbox, run);
}
