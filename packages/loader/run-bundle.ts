/** Runs a user's bundled files, in Node or in the page. */
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import type { AnyStateMachine } from 'xstate';
import {
  locationOf,
  registerBundle,
  withSourceLocation,
  type Locator,
} from '../core/source-location.js';
import { loadRouted } from '../semantics/ambient/globals.js';
import { PROVIDED } from './provided.js';
import type { FileSamples, SampleScript } from './samples.js';
import { browserGlobals, StandIns } from './stand-ins.js';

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

export type Exports = Record<string, unknown>;

/** What Node gives a script and a browser does not. */
export interface Runtime {
  require(specifier: string): unknown;
  console: Console;
  process: { env: object };
  /** Runs the user's code without its effects. */
  contain<Result>(run: () => Result): Result;
}

/** What a script knows as `__quorate`. */
interface Environment extends Runtime {
  /** The provided modules by name. */
  modules: Record<string, object>;
  browser: object;
  standIn(name: string, reason: string): object;
  /** Gives the value for what a statement that threw would have declared. */
  failed(error: unknown, makesMachine: boolean): object;
}

export type Script = (
  environment: Environment,
) => Promise<{ exports: Exports; samples?: SampleScript }>;

/** A bundle that has run. */
export interface LoadedFile extends Pick<Runtime, 'contain'> {
  name: string;
  exports: Exports;
  /** Each machine that it has made, with the `file:line` of its `createMachine`. */
  machines: { machine: AnyStateMachine; place?: string }[];
  standIns: StandIns;
  samples(): Promise<FileSamples>;
}

const BROWSER: Runtime = {
  require(specifier) {
    throw new Error(`"${specifier}" cannot be loaded in a browser.`);
  },
  console,
  process: { env: {} },
  contain: (run) => run(),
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

type Makers = Partial<Record<'createMachine' | 'setup' | 'extend', (...args: unknown[]) => object>>;

/** XState, or a result of its `setup`, noting where each machine is made. That ties it to its types. */
function recording(makers: Makers, machines: LoadedFile['machines']): Makers {
  const copy = { ...makers };
  for (const name of ['setup', 'extend'] as const)
    if (makers[name]) copy[name] = (...args) => recording(makers[name]!(...args), machines);
  copy.createMachine = (...args) => {
    const machine = makers.createMachine!(...args) as AnyStateMachine;
    machines.push({ machine, place: locationOf(new Error()) });
    return machine;
  };
  return copy;
}

export interface RunOptions {
  /** The bundle's `code`, compiled. A page may not call `eval`, so each host compiles in its own way. */
  script: Script;
  /** What stack traces call the script. */
  url: string;
  runtime?: Runtime;
  standIns?: StandIns;
  /** For a script that does not bring its samples. */
  samples?: () => Promise<SampleScript>;
}

export async function runBundle(
  bundle: Omit<Bundle, 'code'>,
  options: RunOptions,
): Promise<LoadedFile> {
  const { script, url, runtime = BROWSER, standIns = new StandIns(url) } = options;
  const { name } = bundle;
  const machines: LoadedFile['machines'] = [];
  const modules: Record<string, object> = {};
  for (const each of bundle.provided) modules[each] = await PROVIDED[each]();
  modules.xstate &&= recording(modules.xstate, machines);
  registerBundle(url, locatorOf(bundle), (bundle as Partial<Bundle>).code ?? script);
  try {
    const { exports, samples: brought } = await loadRouted(() =>
      script({
        ...runtime,
        modules,
        browser: browserGlobals(standIns),
        standIn: (module, reason) => standIns.for(module, reason),
        failed(error, makesMachine) {
          const place = locationOf(new Error());
          if (makesMachine && place?.startsWith(`${name}:`)) throw withSourceLocation(error, place);
          return standIns.forError(locationOf(error) ?? place ?? 'a package', error);
        },
      }),
    );
    let samples: FileSamples | undefined;
    const read = async (): Promise<FileSamples> =>
      (brought ?? (await options.samples?.()))?.(await PROVIDED.xstate()) ?? {
        machines: {},
        factories: {},
      };
    const { contain } = runtime;
    return {
      name,
      exports,
      machines,
      standIns,
      contain,
      samples: async () => (samples ??= await read()),
    };
  } catch (error) {
    throw withSourceLocation(error, name);
  }
}
