import fc from 'fast-check';

export const upTo = (n: number) => Array.from({ length: n }, (_, index) => index + 1);

const permutations = (ids: number[]): number[][] =>
  ids.length === 0
    ? [[]]
    : ids.flatMap((id) =>
        permutations(ids.filter((other) => other !== id)).map((rest) => [id, ...rest]),
      );

/** Every ring of the ids 1 to n, up to rotation. */
export const everyRing = (n: number) => permutations(upTo(n).slice(1)).map((rest) => [1, ...rest]);

/** Any distinct ids in any order, with any delays and seed. */
export const anyNetwork = (minLength = 1, maxLength = 7) =>
  fc.record({
    nodes: fc.uniqueArray(fc.integer({ min: 1, max: 99 }), { minLength, maxLength }),
    delay: fc
      .tuple(fc.integer({ min: 1, max: 5 }), fc.nat(30))
      .map(([min, spread]) => ({ min, max: min + spread })),
    seed: fc.nat(),
  });

/** The same, with some of the processes starting. */
export const anyElection = (minLength?: number, maxLength?: number) =>
  anyNetwork(minLength, maxLength).chain((network) =>
    fc.subarray(network.nodes, { minLength: 1 }).map((start) => ({ ...network, start })),
  );

export const SEEDED = { seed: 1, numRuns: 60 };
