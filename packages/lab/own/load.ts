import type { Algorithm } from '../../core/index.js';
import { loadBundle, originOf, type Script } from '../../loader/load.js';

/**
 * Loads the algorithm that was given to `quorate lab`, in the page or in a worker.
 * `onRun` is called when all is fetched and the user's code begins.
 */
export async function loadOwnAlgorithm(url: string, onRun?: () => void): Promise<Algorithm> {
  const module = await import(/* @vite-ignore */ url);
  const script: Script = (runtime) => {
    onRun?.();
    return module.script(runtime);
  };
  return loadBundle(module.bundle, { script, url, export: module.exportName });
}

export const standInsOf = (algorithm: Algorithm): string[] =>
  [...(originOf(algorithm)?.file.standIns.modules.values() ?? [])].map(
    ({ name, reason }) => `${name}, replaced by a stand-in: ${reason}`,
  );
