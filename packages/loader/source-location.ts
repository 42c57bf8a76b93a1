/** Says where in a user's own files an error arose. */
import { messageOf, QuorateError } from '../core/errors.js';

/** Gives `file:line` for a position in a bundle, or nothing if the code there is not the user's. */
export type Locator = (line: number, column: number) => string | undefined;

const locators = new Map<string, Locator>();

/** An error whose message already begins with its file. */
export class SourceLocatedError extends QuorateError {}

/** Returns the name that a bundle must have in stack traces for its errors to be located. */
export function registerBundle(locator: Locator): string {
  const name = `quorate-bundle-${locators.size}`;
  locators.set(name, locator);
  return name;
}

function locationOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const inner = locationOf(error.cause);
  if (inner) return inner;
  const frames = error.stack?.matchAll(/(quorate-bundle-\d+):(\d+):(\d+)/g) ?? [];
  for (const [, name, line, column] of frames) {
    const location = locators.get(name)?.(Number(line), Number(column));
    if (location) return location;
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
