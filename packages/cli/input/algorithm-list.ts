import { loadCatalogue } from '../../../machines/catalogue.js';
import { resolveAlias } from '../../../machines/references.js';
import { familyOf, QuorateError, suggest, type Algorithm } from '../../core/index.js';
import { algorithmAt, isAlgorithmFile } from './target.js';

/** Each name is that of a family, an algorithm or a file. */
export async function algorithmsNamed(names: readonly string[]): Promise<Algorithm[]> {
  const all = await loadCatalogue();
  const namesOf = (algorithm: Algorithm): string[] => [familyOf(algorithm).name, algorithm.name];
  const chosen = new Set<Algorithm>();
  for (const name of names) {
    const found = isAlgorithmFile(name)
      ? [await algorithmAt(name)]
      : all.filter((algorithm) => namesOf(algorithm).includes(resolveAlias(name).toLowerCase()));
    if (found.length === 0) {
      const known = new Set([...all.map((one) => familyOf(one).name), ...all.flatMap(namesOf)]);
      throw new QuorateError(
        `There is no family or algorithm "${name}". ${suggest(name, [...known])}`,
      );
    }
    // A file may well hold its author's version of a catalogue algorithm, under the same name.
    const clashes =
      isAlgorithmFile(name) && [...all, ...chosen].some((one) => one.name === found[0].name);
    for (const algorithm of found) chosen.add(clashes ? { ...algorithm, name } : algorithm);
  }
  return [...chosen];
}
