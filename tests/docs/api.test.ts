/** The API reference names every exported value, and nothing else. */
import { catalogue } from 'quorate/machines';
import { read } from './manual.js';

const entryPoints = Object.keys(JSON.parse(read('package.json')).exports)
  .filter((subpath) => !subpath.endsWith('.json'))
  .map((subpath) => `quorate${subpath.slice(1)}`);
const camelCase = (name: string) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

/** The names that begin a paragraph, or stand in the first column of a table. */
function documented(entryPoint: string): string[] {
  const section = read('docs/api.md')
    .split('\n## ')
    .find((text) => text.startsWith(`\`${entryPoint}\``));
  const places = section?.match(/^\| [^|]*|(?<=\n\n)`[^`]*`/gm) ?? [];
  return places.flatMap((place) => [...place.matchAll(/`(\w+)[^`]*`/g)].map(([, name]) => name));
}

test.each(entryPoints)('%s', async (entryPoint) => {
  const algorithms = entryPoint === 'quorate/machines' ? Object.keys(catalogue).map(camelCase) : [];
  const exported = Object.keys(await import(entryPoint));
  expect([...documented(entryPoint), ...algorithms].sort()).toEqual(exported.sort());
});
