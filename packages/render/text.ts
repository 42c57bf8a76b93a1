/** Measuring and cutting text without a browser. Figures use a monospaced font, so this works. */

const EM_PER_CELL = 0.61;
const WIDE = /[\u1100-\u115F\u2E80-\uD7A3\uF900-\uFAFF\uFF00-\uFF60\u{1F000}-\u{3FFFF}]/u;
const ASCII = /^[ -~]*$/;

/** Other scripts come from a fallback font whose letters can be wider than a cell. */
const cellsOfLetter = (letter: string): number =>
  letter < '\u0530' ? 1 : WIDE.test(letter) ? 2 : 1.3;

const cellsOf = (text: string): number =>
  ASCII.test(text) ? text.length : [...text].reduce((sum, each) => sum + cellsOfLetter(each), 0);

export const textWidth = (text: string, fontSize: number): number =>
  Math.ceil(cellsOf(text) * EM_PER_CELL * fontSize);

/** Without line breaks, and without the characters that XML forbids. */
export const oneLine = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\uFFFE\uFFFF]+/gu, ' ');

export function truncate(text: string, lettersMax: number): string {
  if (text.length <= lettersMax) return text;
  const letters = [...text.slice(0, 2 * lettersMax + 2)];
  return letters.length <= lettersMax ? text : `${letters.slice(0, lettersMax - 1).join('')}…`;
}

/** Breaks at spaces. A word that is longer than a line stays whole. */
export function wrap(text: string, cellsMax: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && cellsOf(longer) <= cellsMax) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
