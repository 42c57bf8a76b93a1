/**
 * Copies the compiled library to dist/cjs as CommonJS, for Jest's default mode, which cannot load
 * ES modules. Node itself never loads this copy, since "module-sync" comes first in `exports`.
 */
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { defineConfig } from 'vite';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(exports).flatMap((entry) => entry['module-sync'] ?? []);

/** The declarations that the entry points lead to. No user can import any other. */
function publicDeclarations() {
  const declarationOf = (...parts) => join(...parts).replace(/\.js$/, '.d.ts');
  const files = new Set(entries.map((entry) => declarationOf(entry)));
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      if (fileName.startsWith('.')) files.add(declarationOf(dirname(file), fileName));
    }
  }
  return files;
}

/** TypeScript takes a declaration for CommonJS from the nearest package.json, as Node does. */
const declarations = {
  name: 'declarations',
  generateBundle() {
    const add = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
    add('package.json', '{ "type": "commonjs" }\n');
    const wanted = publicDeclarations();
    for (const file of readdirSync('dist', { recursive: true })) {
      if (!/^(packages|machines)\b.*\.d\.ts$/.test(file)) continue;
      const path = join('dist', file);
      if (wanted.has(path)) add(file, readFileSync(path));
      else rmSync(path);
    }
  },
};

export default defineConfig({
  logLevel: 'warn',
  plugins: [declarations],
  build: {
    ssr: true,
    target: 'node20.19',
    outDir: 'dist/cjs',
    rolldownOptions: {
      input: Object.fromEntries(entries.map((file) => [/dist\/(.*)\.js/.exec(file)[1], file])),
      // The path to it is the same from either build's `render`.
      external: ['../../../vendor/elk.cjs'],
      makeAbsoluteExternalsRelative: false,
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
