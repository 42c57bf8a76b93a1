import {
  assertAlgorithm,
  fromMachine,
  isMachine,
  QuorateError,
  suggest,
  type Algorithm,
} from '../core/index.js';

export type Exports = Record<string, unknown>;

const isAlgorithm = (value: unknown): boolean =>
  Boolean(Object(value).family && (Object(value).machine || Object(value).roles));

/** The name of the export to use: the default one, or else the only algorithm, or the only machine. */
function choose(exports: Exports): string {
  if (isAlgorithm(exports.default) || isMachine(exports.default)) return 'default';
  for (const isWanted of [isAlgorithm, isMachine]) {
    const names = Object.keys(exports).filter((name) => isWanted(exports[name]));
    if (names.length === 1) return names[0];
    if (names.length > 1)
      throw new QuorateError(`Choose one of its exports with --export: ${names.join(', ')}.`);
  }
  // A broken algorithm is told what it lacks. An empty file has an empty default export.
  if (Object.keys(Object(exports.default)).length > 0) return 'default';
  throw new QuorateError(
    'It exports no XState machine and no algorithm. Add: export default machine;',
  );
}

/** The algorithm that a file exports. A plain machine is made into one. */
export function exportedAlgorithm(exports: Exports, wanted?: string): Algorithm {
  if (wanted !== undefined && !Object.hasOwn(exports, wanted)) {
    throw new QuorateError(
      `It has no export "${wanted}". ${suggest(wanted, Object.keys(exports))}`,
    );
  }
  const isWhole = wanted === undefined && isAlgorithm(exports) && !exports.default;
  const name = isWhole ? undefined : (wanted ?? choose(exports));
  const value = name === undefined ? { ...exports } : exports[name];
  if (isMachine(value)) {
    // It is validated when it runs, so that a chart can be drawn whose guards are provided later.
    return fromMachine(value, { name: value.config.id ?? (name === 'default' ? undefined : name) });
  }
  assertAlgorithm(value);
  return value;
}
