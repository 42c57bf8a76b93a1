import { readFileSync } from 'node:fs';

/**
 * Registers that the first release wrote, for the name `jobs`, with the last token that it gave out.
 * Its clock was decades ahead, so only the text can make later tokens rise.
 */
export const FIRST_RELEASE: Record<
  'left' | 'killed',
  { file: string; text: string; token: number }
> = JSON.parse(readFileSync(new URL('first-release-registers.json', import.meta.url), 'utf8'));
