import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const layoutEngine = fileURLToPath(new URL('chart/layout-engine.ts', import.meta.url));

export default defineConfig({
  base: './',
  resolve: { alias: { 'elkjs/lib/elk.bundled.js': layoutEngine } },
  // A user's file may import the whole catalogue, which a worker then has in one piece.
  worker: { format: 'es', rolldownOptions: { checks: { ineffectiveDynamicImport: false } } },
  build: {
    outDir: '../../dist/lab',
    emptyOutDir: true,
    license: { fileName: 'licenses.txt' },
    // lucide-react marks its files "use client", which means nothing to a static page.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
  },
});
