/** Routes the clocks and the sources of randomness of JavaScript to the step that is under way. */
import { Random } from '../../core/random.js';

/** Answers for the globals. `name` is the global that was called. To give nothing lets the real one answer. */
export interface Sources {
  /** In milliseconds since 1970. */
  now(name: string): number | undefined;
  /** From 0 to below 1. Each call in a step may be tried with several values. */
  random(name: string): number | undefined;
  /** The same, but for an id: it only has to differ from the others. */
  noise(name: string): number | undefined;
  choose(name: string, count: number): number | undefined;
}

/** The virtual clock starts at the beginning of 2025. */
export const EPOCH = Date.UTC(2025, 0, 1);

let current: Sources | undefined;
let installs = 0;
let restores: (() => void)[] = [];

/** Lets a guard or an action have any answer below `count`. The checker tries each. Nothing, outside a simulated step. */
export const choose = (name: string, count: number): number | undefined =>
  current?.choose(name, count);

type Call = (...args: never[]) => unknown;

function define(owner: object, key: string, descriptor: PropertyDescriptor): void {
  const own = Object.getOwnPropertyDescriptor(owner, key);
  if (!Reflect.defineProperty(owner, key, { configurable: true, ...descriptor })) return;
  restores.push(() =>
    own ? Object.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key),
  );
}

const routed = (owner: object, real: Call, virtual: Call): Call =>
  Object.assign(
    (...args: never[]) => (current && virtual(...args)) ?? real.apply(owner, args),
    real,
  );

function route(owner: object | undefined, key: string, virtual: Call): void {
  const real: unknown = owner && Reflect.get(owner, key);
  if (typeof real !== 'function') return;
  define(owner!, key, { value: routed(owner!, real as Call, virtual), writable: true });
}

function elapsed<Result>(name: string, map: (ms: number) => Result): Result | undefined {
  const now = current!.now(name);
  return now === undefined ? now : map(now - EPOCH);
}

function fill<View extends ArrayBufferView>(view: View): View | undefined {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let at = 0; at < bytes.length; at++) {
    const noise = current!.noise('crypto');
    if (noise === undefined) return noise;
    bytes[at] = noise * 256;
  }
  return view;
}

function randomUUID(): string | undefined {
  const bytes = fill(new Uint8Array(16));
  if (!bytes) return undefined;
  bytes[6] = 0x40 | (bytes[6] & 0x0f);
  bytes[8] = 0x80 | (bytes[8] & 0x3f);
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function randomInt(first: number, second?: number): number | undefined {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  const random = current!.random('crypto');
  return random === undefined ? random : min + Math.floor(random * (max - min));
}

function routeDate(): void {
  const Real = Date;
  route(Real, 'now', () => current!.now('Date'));
  const now = (): [number] => [current?.now('Date') ?? new Real().getTime()];
  const value = new Proxy(Real, {
    construct: (_, args, target) => Reflect.construct(Real, args.length > 0 ? args : now(), target),
    apply: () => String(new Real(...now())),
  });
  define(globalThis, 'Date', { value, writable: true });
  define(Real.prototype, 'constructor', { value, writable: true });
}

/** Node loads Web Crypto when it is first read, so it is routed only then. */
function routeWebCrypto(): void {
  const own = Object.getOwnPropertyDescriptor(globalThis, 'crypto');
  let crypto: object | undefined;
  // A worker in a browser inherits it.
  const inherited = own ? undefined : globalThis.crypto;
  if (!own && !inherited) return;
  const get = (): object | undefined => {
    if (crypto) return crypto;
    crypto = own?.get ? own.get.call(globalThis) : (own?.value ?? inherited);
    route(crypto, 'randomUUID', randomUUID);
    route(crypto, 'getRandomValues', fill);
    return crypto;
  };
  define(globalThis, 'crypto', { get, set: (value) => void (crypto = value) });
}

let isNodeCryptoRouted = false;

/** It stays routed, since updating the module's importers takes ten times as long as a step. */
function routeNodeCrypto(): void {
  if (isNodeCryptoRouted || !globalThis.process?.getBuiltinModule) return;
  isNodeCryptoRouted = true;
  const crypto = process.getBuiltinModule('node:crypto');
  route(crypto, 'randomUUID', randomUUID);
  route(crypto, 'randomInt', randomInt);
  route(crypto, 'randomFillSync', fill);
  route(crypto, 'randomBytes', (size: number) => fill(Buffer.alloc(size)));
  restores = [];
  process.getBuiltinModule('node:module').syncBuiltinESMExports();
}

function install(): void {
  const node = globalThis.process;
  routeNodeCrypto();
  routeDate();
  routeWebCrypto();
  route(Math, 'random', () => current!.random('Math.random'));
  route(performance, 'now', () => elapsed('performance.now', (ms) => ms));
  route(node, 'uptime', () => elapsed('process.uptime', (ms) => ms / 1000));
  route(node, 'hrtime', ([seconds, nanoseconds]: number[] = [0, 0]) =>
    elapsed('process.hrtime', (ms) => {
      const since = ms - seconds * 1000 - nanoseconds / 1e6;
      return [Math.floor(since / 1000), Math.round((since % 1000) * 1e6)];
    }),
  );
  route(node?.hrtime, 'bigint', () =>
    elapsed('process.hrtime', (ms) => BigInt(Math.round(ms * 1e6))),
  );
}

/**
 * Routes the globals until the returned function is called. Outside a step they work as ever. An
 * alias such as `const { random } = Math` is routed only if it was taken meanwhile.
 */
export function routeGlobals(): () => void {
  if (installs++ === 0) install();
  return () => {
    if (--installs > 0) return;
    for (const restore of restores.reverse()) restore();
    restores = [];
  };
}

/** Lets `sources` answer for the globals that are routed, and returns those that did so far. */
export function setSources(sources: Sources | undefined): Sources | undefined {
  const outer = current;
  current = sources;
  return outer;
}

/** Does synchronous work while `sources` answer for the globals. */
export function withSources<Result>(sources: Sources | undefined, work: () => Result): Result {
  const release = installs === 0 ? routeGlobals() : undefined;
  const outer = setSources(sources);
  try {
    return work();
  } finally {
    current = outer;
    release?.();
  }
}

/** Does work outside a step, at a fixed time and with repeatable random numbers. */
export function atTime<Result>(now: () => number | undefined, work: () => Result): Result {
  const stream = new Random(0, 1);
  const random = (): number => stream.fraction();
  return withSources({ now: () => now() ?? EPOCH, random, noise: random, choose: () => 0 }, work);
}

/** Runs a user's module, so that an alias or a time that it keeps is a virtual one. */
export function loadRouted<Result>(load: () => Promise<Result>): Promise<Result> {
  const release = routeGlobals();
  return atTime(
    () => EPOCH,
    async () => load(),
  ).finally(release);
}
