/**
 * Bundles the compiled library into dist/node, because Node spends longer finding and linking its
 * small modules than a script needs to take a lock. Entry points share chunks, so each class exists
 * once. Bundlers for the browser keep to the small modules, of which they take only what is used.
 */
import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.values(exports).filter((entry) => entry.node);
const nameOf = ({ node }) => /dist\/node\/(.*)\.js/.exec(node['module-sync'])[1];

export default defineConfig({
  logLevel: 'warn',
  build: {
    ssr: true,
    target: 'node20.19',
    outDir: 'dist/node',
    rolldownOptions: {
      input: {
        ...Object.fromEntries(entries.map((entry) => [nameOf(entry), entry.default])),
        // Threads are started from these, which are looked for beside the main entry point.
        'check-worker': './dist/packages/api/check-worker.js',
        'sweep-worker': './dist/packages/api/sweep-worker.js',
      },
      external: /^\..*\/vendor\//,
      checks: { ineffectiveDynamicImport: false },
      output: {
        topLevelVar: false,
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        paths: (id) => id.replace(/.*\bvendor[\\/]/, '../vendor/'),
      },
    },
  },
});
