/** The checker advises in the command's flags. The page makes buttons of those that it has. */
import { FLAG_NAMES } from '../../formats/flags.js';
import type { Flags } from '../model/source.js';

/** A change to a search that the checker advises. */
export interface Advice {
  /** Such as `nodes 2`. */
  label: string;
  flags?: Flags;
  options?: { safety?: boolean; punctual?: boolean; bounds?: Record<string, number> };
}

const FLAG = /--(safety|(?:no-)?punctual)\b|--([a-z-]+)(?: (\S*[^\s.,;:)]))?/g;
const COMMANDS = /[`"]quorate (check|sweep)[`"]/g;
const BUTTONS = { check: '“Find a bug”', sweep: '“Try many seeds”' } as const;
const NEEDS_CODE = /\bdeclare\b|\bSort its keys\b/i;

function adviceOf([, toggle, name, value]: RegExpMatchArray): Advice | undefined {
  if (toggle === 'safety') return { label: 'safety only', options: { safety: true } };
  if (toggle) {
    const punctual = toggle === 'punctual';
    return { label: punctual ? 'punctual messages' : 'any delay', options: { punctual } };
  }
  if (value === undefined) return undefined;
  const [, key, max] = /^(.+)=(\d+)$/.exec(value) ?? [];
  if (name === 'bound' && key)
    return { label: `${key} ≤ ${max}`, options: { bounds: { [key]: Number(max) } } };
  if (!FLAG_NAMES.some((known) => known === name)) return undefined;
  return { label: `${name} ${value}`, flags: { [name]: value } };
}

export function adviceIn(texts: readonly string[]): Advice[] {
  const all = [...texts.join(' ').matchAll(FLAG)].flatMap((match) => adviceOf(match) ?? []);
  return [...new Map(all.map((advice) => [advice.label, advice])).values()];
}

/** The text in the page's terms, without the sentences that cannot be acted on there. */
export function forPage(text: string, isOwnCode: boolean): string {
  const isUsable = (sentence: string): boolean =>
    [...sentence.matchAll(FLAG)].every(adviceOf) && (isOwnCode || !NEEDS_CODE.test(sentence));
  return text
    .split(/(?<=\.) (?=\p{Lu})/u)
    .filter(isUsable)
    .join(' ')
    .replace(FLAG, (...match) => `“${adviceOf(match as RegExpMatchArray)!.label}”`)
    .replace(COMMANDS, (_, command: keyof typeof BUTTONS) => BUTTONS[command]);
}
