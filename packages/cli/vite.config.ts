/**
 * The command is bundled, because Node spends longer finding and linking a few hundred small
 * modules than a short run takes. It is CommonJS, which Node loads faster still. Each command and
 * each algorithm is a chunk that is loaded only when it is used.
 */
import { readdirSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';

const root = import.meta.dirname;

/** These are started by their file names: by npm, by a page, or as a thread. */
const entries = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) =>
  /^(main|.*-player|.*-worker)\.ts$/.test(file),
);

const markAsCommonJs: Plugin = {
  name: 'mark-as-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

export default defineConfig({
  root,
  logLevel: 'warn',
  plugins: [markAsCommonJs],
  // Unlike yaml's build for Node this one is ESM, so the parts that write YAML drop out.
  resolve: { alias: { yaml: `${root}/../../node_modules/yaml/browser/index.js` } },
  // The command shares the first two with the user's project. elkjs is in dist/vendor, and
  // esbuild finds its binary beside itself.
  ssr: { noExternal: true, external: ['xstate', 'immer', 'elkjs', 'esbuild'] },
  build: {
    ssr: true,
    target: 'node20.19',
    outDir: '../../dist/packages/cli',
    emptyOutDir: true,
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      input: entries.map((file) => `${root}/${file}`),
      output: {
        format: 'cjs',
        paths: { 'elkjs/lib/elk.bundled.js': '../../vendor/elk.cjs' },
        strict: true,
        dynamicImportInCjs: false,
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        // V8 inlines a constant only while it is a `const`, and a profile needs the real names.
        topLevelVar: false,
        minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } },
        codeSplitting: {
          groups: [{ name: 'core', test: /packages[\\/](core|semantics|sim)[\\/]/ }],
        },
      },
    },
  },
});
