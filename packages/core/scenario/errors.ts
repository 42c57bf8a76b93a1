import { QuorateError, suggest } from '../errors.js';

export type Path = readonly (string | number)[];

/** A mistake in a scenario. `path` leads to it, so that a reader of files can name the line. */
export class ScenarioError extends QuorateError {
  override readonly name = 'ScenarioError';
  constructor(
    readonly path: Path,
    readonly reason: string,
  ) {
    super(`${path.join('.')}: ${reason}`);
  }
}

export function integer(path: Path, value: unknown, min: number, max: number): number {
  if (Number.isInteger(value) && min <= Number(value) && Number(value) <= max) return Number(value);
  const range = `${min} to ${max.toLocaleString('en')}`;
  throw new ScenarioError(path, `expected a whole number from ${range}, not ${String(value)}.`);
}

export function oneOf(path: Path, word: string, known: readonly string[], noun: string): void {
  if (known.includes(word)) return;
  throw new ScenarioError(path, `there is no ${noun} "${word}". ${suggest(word, known)}`);
}
