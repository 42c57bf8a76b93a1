/** What Mermaid's two grammars have in common. */
import { oneLine } from './text.js';

/** Mermaid's default `maxTextSize`. It draws an error in place of a longer diagram. */
const MERMAID_LENGTH_MAX = 50_000;

const entity = (character: string): string => `#${character.codePointAt(0)};`;

/**
 * Writes all but harmless characters as entity codes, so that nothing is read as syntax, HTML,
 * Markdown or mathematics. The word "direction" begins a statement wherever it stands.
 */
export const escapeMermaid = (text: string): string =>
  oneLine(text)
    .trim()
    .replace(/[^\p{L}\p{N}\p{M} ,./()[\]→…'-]|(?<=direction) |(?<=[[\]])[[(]|-(?=-)/giu, entity) ||
  entity(' ');

/** What to tell the user about Mermaid text that is too long to be drawn, if it is. */
export function mermaidWarning(text: string): string | undefined {
  if (text.length <= MERMAID_LENGTH_MAX) return undefined;
  const [length, limit] = [text.length, MERMAID_LENGTH_MAX].map((n) => n.toLocaleString('en'));
  return `This has ${length} characters, and Mermaid draws at most ${limit} unless its maxTextSize is raised. SVG has no such limit.`;
}
