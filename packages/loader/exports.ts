import { assertAlgorithm, QuorateError, suggest, type Algorithm } from '../core/index.js';

export type Exports = Record<string, unknown>;

const isAlgorithm = (value: unknown): boolean =>
  Boolean(Object(value).family && (Object(value).machine || Object(value).roles));

/** The export of that name. With no name: the default export, or else the only algorithm. */
function choose(exports: Exports, name: string | undefined): unknown {
  const candidates = Object.keys(exports).filter((key) => isAlgorithm(exports[key]));
  if (name !== undefined) {
    if (Object.hasOwn(exports, name)) return exports[name];
    throw new QuorateError(`It has no export "${name}". ${suggest(name, candidates)}`);
  }
  if (isAlgorithm(exports.default)) return exports.default;
  if (isAlgorithm(exports)) return { ...exports };
  if (candidates.length === 1) return exports[candidates[0]];
  if (candidates.length > 1) {
    throw new QuorateError(`Choose one of its exports with --export: ${candidates.join(', ')}.`);
  }
  if (exports.default) return exports.default;
  throw new QuorateError('It exports no algorithm. Add: export default { name, family, machine };');
}

/** The algorithm that a file exports. */
export function exportedAlgorithm(exports: Exports, name?: string): Algorithm {
  const algorithm = choose(exports, name);
  assertAlgorithm(algorithm);
  return algorithm;
}
