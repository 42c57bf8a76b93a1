/** Notices a machine that reads a clock or a source of randomness. */

/** The last such source that was used during `withImpurityProbe`. */
export const impurityProbe: { used: string | undefined } = { used: undefined };

/** Runs synchronous work with those sources wrapped, so that each use is noted in `impurityProbe`. */
export function withImpurityProbe<T>(work: () => T): T {
  const [realDate, realRandom] = [Date, Math.random];
  const note = (): void => void (impurityProbe.used = 'Date');
  globalThis.Date = new Proxy(realDate, {
    construct: (target, args) => (args.length === 0 && note(), Reflect.construct(target, args)),
    get: (target, key) => (key === 'now' && note(), Reflect.get(target, key)),
  });
  Math.random = () => ((impurityProbe.used = 'Math.random'), realRandom());
  try {
    return work();
  } finally {
    globalThis.Date = realDate;
    Math.random = realRandom;
  }
}
