/** Runs a user's bundled files. The command line and the lab both load algorithms this way. */
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import type { Algorithm } from '../core/index.js';
import { exportedAlgorithm, type Exports } from './exports.js';
import { PROVIDED } from './provided.js';
import { registerBundle, withSourceLocation, type Locator } from '../core/source-location.js';

/** A user's file and everything that it imports, as one script. It is JSON. */
export interface Bundle {
  /** The file's name, as messages show it. */
  name: string;
  /** The text of a `Script`. */
  code: string;
  /** The source map of `code`. */
  map: string;
  /** The user's own files: the name to show for each source in the map. */
  sources: Record<string, string>;
  /** The keys of `PROVIDED` that it imports. */
  provided: string[];
}

/** What Node gives a script and a browser does not. */
export interface Runtime {
  require(specifier: string): unknown;
  console: Console;
  process: { env: object };
}

/** `modules` has the provided modules by name. */
export type Script = (runtime: Runtime & { modules: Record<string, object> }) => Promise<Exports>;

const BROWSER: Runtime = {
  require(specifier) {
    throw new Error(`"${specifier}" cannot be loaded in a browser.`);
  },
  console,
  process: { env: {} },
};

function locatorOf({ map, sources }: Omit<Bundle, 'code'>): Locator {
  let parsed: TraceMap | undefined;
  return (line, column) => {
    const origin = originalPositionFor((parsed ??= new TraceMap(map)), {
      line,
      column: column - 1,
    });
    const file = origin.source === null ? undefined : sources[origin.source];
    return file && `${file}:${origin.line}`;
  };
}

interface LoadOptions {
  /** The bundle's `code`, compiled. A page may not call `eval`, so each host compiles in its own way. */
  script: Script;
  /** What stack traces call the script. */
  url: string;
  export?: string;
  runtime?: Runtime;
}

/** Runs a bundle, and returns the algorithm or the machine that it exports, as an algorithm. */
export async function loadBundle(
  bundle: Omit<Bundle, 'code'>,
  options: LoadOptions,
): Promise<Algorithm> {
  const modules: Record<string, object> = {};
  for (const name of bundle.provided) modules[name] = await PROVIDED[name]();
  registerBundle(options.url, locatorOf(bundle));
  try {
    const exports = await options.script({ ...(options.runtime ?? BROWSER), modules });
    return exportedAlgorithm(exports, options.export);
  } catch (error) {
    throw withSourceLocation(error, bundle.name);
  }
}
