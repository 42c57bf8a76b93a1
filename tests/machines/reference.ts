import { readFileSync } from 'node:fs';

/** Counts, verdicts and facts from an independent model of the algorithms. */
export const reference = JSON.parse(
  readFileSync(new URL('../expected.json', import.meta.url), 'utf8'),
);
