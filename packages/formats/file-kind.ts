import { isTrace } from './trace-text.js';

const hasKey = (text: string, key: string): boolean =>
  new RegExp(`(^\\uFEFF?|[{,] *)[ \\t]{0,16}["']?(${key})["']? *:`, 'im').test(text);

/** Its first line may be cut off, and a node that has yet to start leaves an empty file. */
export const isRecord = (text: string, file: string): boolean =>
  (/\.(ndjson|jsonl)$/i.test(file) && text.trim() === '') ||
  (/"incarnation" *: *"\w+"/.test(text.slice(0, 65_536)) &&
    /"n" *: *\d/.test(text.slice(0, 65_536)));

/** Which reader a file is for. It says nothing about whether the file is valid. */
export function fileKind(text: string, file: string): 'trace' | 'scenario' | 'diagram' | 'log' {
  if (isTrace(text)) return 'trace';
  const head = text.slice(0, 65_536);
  const firstLine = head.split(/[\r\n]/).find((line) => !/^\s*(#|\/\/|---|$)/.test(line)) ?? '';
  const isDocument =
    /\.(ya?ml|json)$/i.test(file) ||
    /^(\{$|[{\s"']*(processes|messages|algorithm|title)["' ]*:)/i.test(firstLine.trim());
  if (!isDocument) return 'log';
  return hasKey(head, 'algorithm') ? 'scenario' : 'diagram';
}
