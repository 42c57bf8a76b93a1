import type { Algorithm } from '../../core/index.js';
import { loadBundle } from '../../loader/load.js';

/** Loads the algorithm that was given to `quorate lab`, in the page or in the checker's worker. */
export async function loadOwnAlgorithm(url: string): Promise<Algorithm> {
  const { script, bundle, exportName } = await import(/* @vite-ignore */ url);
  return loadBundle(bundle, { script, url, export: exportName });
}
