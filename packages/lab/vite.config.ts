import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  worker: { format: 'es' },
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
