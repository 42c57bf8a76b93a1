import { Console } from 'node:console';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import type { Algorithm } from '../../core/index.js';
import { loadBundle } from '../../loader/load.js';
import { bundleFile } from './bundle.js';

/** Loads the algorithm or the machine that a user's file exports, wherever the file lies. */
export async function loadAlgorithmFile(file: string, name?: string): Promise<Algorithm> {
  const bundle = await bundleFile(file, 'node');
  // What the file logs goes to stderr, so that it cannot spoil the result on stdout.
  const console = new Console(process.stderr);
  const require = createRequire(realpathSync(file));
  const url = `${realpathSync(file)} (bundled)`;
  const script = runInThisContext(bundle.code, url);
  return loadBundle(bundle, { script, url, export: name, runtime: { require, console, process } });
}
