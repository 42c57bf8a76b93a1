import { withProperties, type Requirements } from '../../core/algorithm/with-properties.js';
import { QuorateError, type Algorithm } from '../../core/index.js';
import { runFile } from './algorithm-file.js';

/** The file exports `properties` and any `monitors`: by those names, or in its default export. */
export async function withPropertiesIn(file: string, algorithm: Algorithm): Promise<Algorithm> {
  const { exports } = await runFile(file);
  const given = 'properties' in exports ? exports : exports.default;
  try {
    const requirements = Array.isArray(given) ? { properties: given } : given;
    return withProperties(algorithm, requirements as Requirements);
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    throw new QuorateError(`--properties ${file}: ${error.message}`);
  }
}
