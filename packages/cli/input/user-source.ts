/** Says where in a user's own files an error arose. */
import { relative } from 'node:path';
import { messageOf, QuorateError } from '../../core/errors.js';

/** The real paths of the user's files that have been run. */
export const ownFiles = new Set<string>();

/** An error whose message already begins with its file. */
export class PlacedError extends QuorateError {}

/** A path from the working folder, unless that would climb far. */
export const shownPath = (path: string): string =>
  relative('', path).replace(/^(\.\.[\\/]){3}.*/, path);

function placeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const inner = placeOf(error.cause);
  if (inner) return inner;
  for (const frame of error.stack?.split('\n') ?? []) {
    for (const path of ownFiles) {
      const line = /^:\d+/.exec(frame.split(path)[1] ?? '');
      if (line) return shownPath(path) + line[0];
    }
  }
  return undefined;
}

/** The error, led by the user's line at which it arose, or else by `file` if that is given. */
export function placed(error: unknown, file?: string): unknown {
  const place = error instanceof PlacedError ? undefined : (placeOf(error) ?? file);
  if (place === undefined) return error;
  // Sucrase turns an imported `name` into `_module.name`.
  const message = messageOf(error).replace(/\b_[a-z]\w*\.(\w+)(\.call)?/g, '$1');
  return new PlacedError(`${place}: ${message}`, { cause: error });
}
