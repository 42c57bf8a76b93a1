/** Notices a machine that reads a clock or a source of randomness. */

/** The last such source that was used during `withImpurityProbe`. */
export const impurityProbe: { used: string | undefined } = { used: undefined };

type Source = readonly [name: string, owner: object | undefined, key: string];

/** Reading one of these properties counts as a use, so nothing has to be loaded to watch it. */
function sources(): Source[] {
  const node = globalThis.process;
  return [
    ['Date', Date, 'now'],
    ['Math.random', Math, 'random'],
    ['performance.now', performance, 'now'],
    ['crypto', globalThis, 'crypto'],
    ['process.hrtime', node, 'hrtime'],
    ['process.uptime', node, 'uptime'],
    ...['randomBytes', 'randomFillSync', 'randomInt', 'randomUUID'].map((key): Source => [
      'crypto',
      node?.getBuiltinModule?.('node:crypto'),
      key,
    ]),
  ];
}

/** Returns how to stop watching. */
function watch([name, owner, key]: Source): () => void {
  const own = owner && Object.getOwnPropertyDescriptor(owner, key);
  if (!owner || !(key in owner) || own?.configurable === false) return () => {};
  const inherited: unknown = own ? undefined : Reflect.get(owner, key);
  const get = (): unknown => {
    impurityProbe.used = name;
    return own?.get ? own.get.call(owner) : (own?.value ?? inherited);
  };
  Object.defineProperty(owner, key, { get, configurable: true });
  return () =>
    void (own ? Object.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key));
}

/** Runs synchronous work, and notes in `impurityProbe` each use of those sources. */
export function withImpurityProbe<T>(work: () => T): T {
  const restores = sources().map(watch);
  const realDate = Date;
  globalThis.Date = new Proxy(realDate, {
    construct(target, args, newTarget) {
      if (args.length === 0) impurityProbe.used = 'Date';
      return Reflect.construct(target, args, newTarget);
    },
  });
  try {
    return work();
  } finally {
    globalThis.Date = realDate;
    for (const restore of restores) restore();
  }
}
