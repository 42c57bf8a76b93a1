import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** Every page of the manual, by its path from the repository's root. */
export const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .sort()
    .map((name) => `docs/${name.replaceAll('\\', '/')}`),
].filter((page) => existsSync(join(root, page)));

export const pathOf = (name: string) => join(root, name);
export const read = (name: string) => readFileSync(pathOf(name), 'utf8').replaceAll('\r\n', '\n');

export interface Block {
  language: string;
  code: string;
  /** The line of its opening fence. */
  line: number;
  /** From `file=NAME`: the name under which the reader saves it. */
  file?: string;
  /** From `fragment`: it is not complete, so it is neither compiled nor run. */
  fragment: boolean;
}

/** The fenced code blocks of a page, those inside lists too. */
export function blocksOf(page: string): Block[] {
  const text = read(page);
  return [...text.matchAll(/^( *)(`{3,})(.*)\n([^]*?)^\1\2$/gm)].map((match) => {
    const [, indent, , info, code] = match;
    const [language, ...words] = info.trim().split(/\s+/);
    return {
      language,
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
      line: text.slice(0, match.index).split('\n').length,
      file: words.find((word) => word.startsWith('file='))?.slice('file='.length),
      fragment: words.includes('fragment'),
    };
  });
}
