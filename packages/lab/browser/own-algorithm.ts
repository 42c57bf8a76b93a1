/** Loads the algorithm that was given to `quorate lab`, in the page or in the checker's worker. */
import * as immer from 'immer';
import * as xstate from 'xstate';
import * as core from '../../core.js';
import { messageOf, QuorateError, type Algorithm } from '../../core/index.js';
import { exportedAlgorithm } from '../../core/algorithm/validate.js';

type Exports = Record<string, unknown>;

/** The server wraps the file, as CommonJS, in a function. Its lines keep their numbers. */
interface Wrapped {
  name: string;
  imports: string[];
  run(module: { exports: Exports }, exports: Exports, require: (name: string) => unknown): unknown;
}

const PROVIDED: Record<string, () => Promise<object>> = {
  xstate: async () => xstate,
  'xstate/actions': () => import('xstate/actions'),
  'xstate/guards': () => import('xstate/guards'),
  immer: async () => immer,
  quorate: () => import('../../index.js'),
  'quorate/core': async () => core,
  'quorate/machines': () => import('../../../machines/index.js'),
};

export async function loadOwnAlgorithm(url: string): Promise<Algorithm> {
  const { name, imports, run }: Wrapped = await import(/* @vite-ignore */ url);
  const modules = new Map<string, object>();
  for (const specifier of imports.filter((each) => Object.hasOwn(PROVIDED, each))) {
    modules.set(specifier, { ...(await PROVIDED[specifier]()), __esModule: true });
  }
  const require = (specifier: string): unknown => {
    if (modules.has(specifier)) return modules.get(specifier);
    const known = Object.keys(PROVIDED).join(', ');
    throw new Error(
      `The lab has this one file, so it can import only ${known}: not "${specifier}".`,
    );
  };
  const module = { exports: {} };
  try {
    await run(module, module.exports, require);
  } catch (error) {
    const line = /^:\d+/.exec((error as Error)?.stack?.split(url)[1] ?? '')?.[0] ?? '';
    throw new QuorateError(`${name}${line}: ${messageOf(error)}`);
  }
  return exportedAlgorithm(module.exports, name);
}
