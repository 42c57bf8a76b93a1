/**
 * Copies the compiled library to dist/cjs as CommonJS, for Jest's default mode, which cannot load
 * ES modules. Node itself never loads this copy, since "module-sync" comes first in `exports`.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(exports).flatMap((entry) => entry['module-sync'] ?? []);

/** TypeScript takes a declaration for CommonJS from the nearest package.json, as Node does. */
const declarations = {
  name: 'declarations',
  generateBundle() {
    const add = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
    add('package.json', '{ "type": "commonjs" }\n');
    for (const file of readdirSync('dist', { recursive: true })) {
      if (/^(packages|machines)\b.*\.d\.ts$/.test(file)) add(file, readFileSync(`dist/${file}`));
    }
  },
};

export default defineConfig({
  logLevel: 'warn',
  plugins: [declarations],
  // This dependency has no CommonJS build of its own.
  ssr: { noExternal: ['@noble/hashes'] },
  build: {
    ssr: true,
    target: 'node20.19',
    outDir: 'dist/cjs',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      input: Object.fromEntries(entries.map((file) => [/dist\/(.*)\.js/.exec(file)[1], file])),
      checks: { ineffectiveDynamicImport: false },
      output: {
        format: 'cjs',
        strict: true,
        dynamicImportInCjs: false,
        topLevelVar: false,
        entryFileNames: '[name].js',
        chunkFileNames: 'chunks/[name]-[hash].js',
      },
    },
  },
});
