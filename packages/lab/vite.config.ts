import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // A user's file may import the whole catalogue, which a worker then has in one piece.
  worker: { format: 'es', rolldownOptions: { checks: { ineffectiveDynamicImport: false } } },
  build: {
    outDir: '../../dist/lab',
    emptyOutDir: true,
    license: { fileName: 'licenses.txt' },
    // lucide-react marks its files "use client", which means nothing to a static page.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    reportCompressedSize: false,
    // The layout engine is this large, and is loaded only after the page is usable.
    chunkSizeWarningLimit: 1600,
  },
});
