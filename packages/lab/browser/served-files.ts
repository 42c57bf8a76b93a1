/** The files that `quorate lab` was given. A page on any other web host has none. */
import { QuorateError } from '../../core/index.js';
import type { TextFile } from '../model/source.js';
import type { Library } from '../model/document.js';

interface ServedFiles {
  file?: string;
  /** The name of an algorithm's file. */
  algorithm?: string;
  /** What to open when the address has no link. */
  link: string;
  inspectorUrl?: string;
}

const meta = document.querySelector<HTMLMetaElement>('meta[name=quorate-given]');
export const given: ServedFiles | undefined = meta?.content
  ? JSON.parse(decodeURIComponent(meta.content))
  : undefined;

export async function readGivenFile(): Promise<TextFile> {
  if (!given?.file)
    throw new QuorateError('It names the file given to "quorate lab", and there is none.');
  const response = await fetch('given/file');
  const text = await response.text();
  if (response.headers.has('Quorate-Error')) throw new QuorateError(text);
  return { name: given.file, text, given: true };
}

let loads = 0;

export async function loadGivenAlgorithm(): Promise<Library['own']> {
  if (!given?.algorithm) return undefined;
  const url = new URL(`given/algorithm.js?load=${++loads}`, document.baseURI).href;
  const { loadOwnAlgorithm } = await import('./own-algorithm.js');
  return { url, algorithm: await loadOwnAlgorithm(url) };
}

export function onSave(listener: () => void): void {
  if (!given?.file && !given?.algorithm) return;
  const saves = new EventSource('given/saves');
  saves.addEventListener('save', listener);
}
