/**
 * Copies what the compiled library uses of a few packages to dist/vendor, and points its imports
 * there. Installed whole, they would take ten times the space, also in an app that only wants a lock.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { defineConfig } from 'vite';

const VENDORED = ['@eslint-community/regexpp', '@noble/hashes', 'elkjs', 'yaml', 'zod'];

const fromRoot = (path) => resolve(import.meta.dirname, path);

const importers = () =>
  readdirSync('dist', { recursive: true }).filter((file) => {
    if (!/^(packages(?!.cli)|machines)\b.*\.js$/.test(file)) return false;
    const code = readFileSync(`dist/${file}`, 'utf8');
    return VENDORED.some((name) => code.includes(`'${name}`));
  });

/** Leaves every other file of the library as it is. */
const inPlace = (files) => ({
  name: 'in-place',
  enforce: 'pre',
  resolveId(id, importer) {
    // elkjs is one large CommonJS file, so the library's two builds and the command share one copy.
    if (id.startsWith('elkjs/'))
      return { id: fromRoot('dist/vendor/elk.cjs'), external: 'relative' };
    if (!id.startsWith('.') || !importer || !resolve(importer).startsWith(fromRoot('dist')))
      return null;
    const path = resolve(dirname(importer), id);
    const isRewritten = files.some((file) => fromRoot(`dist/${file}`) === path);
    return isRewritten ? null : { id: path, external: 'relative' };
  },
  generateBundle() {
    const copy = (from, fileName) =>
      this.emitFile({ type: 'asset', fileName, source: readFileSync(`node_modules/${from}`) });
    copy('elkjs/lib/elk.bundled.js', 'vendor/elk.cjs');
    copy('elkjs/LICENSE.md', 'vendor/elk-LICENSE.md');
  },
});

const configFor = (files) => ({
  logLevel: 'warn',
  plugins: [inPlace(files)],
  // Unlike yaml's build for Node, this one is ESM and also runs in a browser.
  resolve: { alias: { yaml: fromRoot('node_modules/yaml/browser/index.js') } },
  ssr: { noExternal: VENDORED },
  build: {
    ssr: true,
    target: 'node20.19',
    ssrEmitAssets: true,
    emptyOutDir: false,
    license: { fileName: 'vendor/LICENSES.md' },
    rolldownOptions: {
      platform: 'neutral',
      input: Object.fromEntries(files.map((file) => [file.slice(0, -3), `dist/${file}`])),
      preserveEntrySignatures: 'allow-extension',
      output: {
        topLevelVar: false,
        entryFileNames: '[name].js',
        chunkFileNames: 'vendor/[name].js',
        codeSplitting: {
          groups: VENDORED.map((name) => ({
            name: name.split('/').at(-1),
            test: (id) => id.replaceAll('\\', '/').includes(`/node_modules/${name}/`),
          })),
        },
      },
    },
  },
});

export default defineConfig(() => configFor(importers()));
