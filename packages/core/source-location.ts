/** Says where in a user's own files an error arose. */
import { messageOf, QuorateError } from './errors.js';

/** Gives `file:line` for a position in a bundle, or nothing if the code there is not the user's. */
export type Locator = (line: number, column: number) => string | undefined;

const locators = new Map<string, Locator>();

/** An error whose message already begins with its file. */
export class SourceLocatedError extends QuorateError {}

/** Lets errors be located in the bundle that stack traces know as `url`. */
export function registerBundle(url: string, locator: Locator): void {
  locators.set(url, locator);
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
  const location = locationOf(error) ?? file;
  if (location === undefined) return error;
  return new SourceLocatedError(`${location}: ${messageOf(error)}`, { cause: error });
}
