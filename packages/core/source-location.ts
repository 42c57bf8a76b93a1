/** Says where in a user's own files an error arose. */
import { messageOf, QuorateError } from './errors.js';
import { usesOfUnknownName } from './unknown-name.js';

/** Gives `file:line` for a position in a bundle, or nothing if the code there is not the user's. */
export type Locator = (line: number, column: number) => string | undefined;

/** The compiled bundles, by the same keys. The text of each is its code. */
const scripts = new Map<string, unknown>();
const locators = new Map<string, Locator>();

/** An error whose message already begins with its file. */
export class SourceLocatedError extends QuorateError {}

/** Lets errors be located in the bundle that stack traces know as `url`. */
export function registerBundle(url: string, locator: Locator, script: unknown): void {
  locators.set(url, locator);
  scripts.set(url, script);
}

/** Where the newest bundle that has it uses the misspelt name that an error is about. */
function locationOfName(error: unknown): string | undefined {
  return [...scripts]
    .reverse()
    .flatMap(([url, script]) =>
      usesOfUnknownName(messageOf(error), script).map((at) => locators.get(url)!(...at)),
    )
    .find(Boolean);
}

/** The `file:line` of the innermost of the user's own code in an error's stack. */
export function locationOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const inner = locationOf(error.cause);
  if (inner) return inner;
  for (const frame of error.stack?.split('\n') ?? []) {
    for (const [url, locator] of locators) {
      const position = /^:(\d+):(\d+)/.exec(frame.split(url)[1] ?? '');
      const location = position && locator(Number(position[1]), Number(position[2]));
      if (location) return location;
    }
  }
  return undefined;
}

/** The error, led by the user's file and line at which it arose, or else by `file` if given. */
export function withSourceLocation(error: unknown, file?: string): unknown {
  if (error instanceof SourceLocatedError) return error;
  const location = locationOfName(error) ?? locationOf(error) ?? file;
  if (location === undefined) return error;
  return new SourceLocatedError(`${location}: ${messageOf(error)}`, { cause: error });
}
