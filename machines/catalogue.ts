import { QuorateError, suggest, type Algorithm } from '../packages/core/index.js';

/** Every algorithm by name, in teaching order. Each is loaded only when it is asked for. */
// prettier-ignore
export const catalogue: Readonly<Record<string, () => Promise<Algorithm>>> = {
  // Clocks
  // Mutual exclusion
  'centralized': async () => (await import('./mutex/centralized.js')).centralized,
  'ricart-agrawala': async () => (await import('./mutex/ricart-agrawala.js')).ricartAgrawala,
  'elected-lock': async () => (await import('./mutex/elected-lock.js')).electedLock,
  // Election
  'majority-election': async () => (await import('./election/majority-election.js')).majorityElection,
  // Stabilization and snapshots
};

export async function loadAlgorithm(name: string): Promise<Algorithm> {
  if (Object.hasOwn(catalogue, name)) return catalogue[name]();
  const known = Object.keys(catalogue);
  throw new QuorateError(`There is no algorithm "${name}". ${suggest(name, known)}`);
}

export const loadCatalogue = (): Promise<Algorithm[]> =>
  Promise.all(Object.keys(catalogue).map(loadAlgorithm));
