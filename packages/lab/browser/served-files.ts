/** The files that `quorate lab` was given. A page on any other web host has none. */
import { QuorateError } from '../../core/index.js';
import { joinFiles, type TextFile } from '../model/source.js';
import type { OwnAlgorithm } from '../model/library.js';
import { Trials } from '../own/trial.js';

interface ServedFiles {
  file?: string;
  others?: string[];
  /** The name of an algorithm's file. */
  algorithm?: string;
  /** What to open when the address has no link. */
  link: string;
  inspectorUrl?: string;
  /** What `given/version` answered when the page was served: a word for the code, and one for the data. */
  version: string;
}

const meta = document.querySelector<HTMLMetaElement>('meta[name=quorate-given]');
export const given: ServedFiles | undefined = meta?.content
  ? JSON.parse(decodeURIComponent(meta.content))
  : undefined;

export async function readGivenFile(): Promise<TextFile> {
  if (!given?.file)
    throw new QuorateError('It names the file given to "quorate lab", and there is none.');
  const read = async (name: string, index: number): Promise<TextFile> => {
    const response = await fetch(index === 0 ? 'given/file' : `given/file/${index}`);
    const text = await response.text();
    if (response.headers.has('Quorate-Error')) throw new QuorateError(text);
    return { name, text, given: true };
  };
  return joinFiles(await Promise.all([given.file, ...(given.others ?? [])].map(read)));
}

let loads = 0;
let trials: Trials | undefined;

export async function loadGivenAlgorithm(): Promise<OwnAlgorithm | undefined> {
  if (!given?.algorithm) return undefined;
  const url = new URL(`given/algorithm.js?load=${++loads}`, document.baseURI).href;
  const fresh = new Trials(url, given.algorithm);
  try {
    const [{ loadOwnAlgorithm }] = await Promise.all([import('../own/load.js'), fresh.run()]);
    const algorithm = await loadOwnAlgorithm(url);
    trials?.retire();
    trials = fresh;
    return { url, algorithm, trial: fresh.run };
  } catch (error) {
    fresh.retire();
    throw error;
  }
}

const POLL_MS = { up: 300, down: 2000 };

/**
 * Asks the server again and again whether a file has been saved. A stream would hold a connection
 * open, and a browser has only six for all the tabs of one server.
 */
export function watchGivenFiles(listener: {
  onSave(isCode: boolean): Promise<void>;
  onConnection(isUp: boolean): void;
}): void {
  if (!given?.file && !given?.algorithm) return;
  let seen = given.version;
  const poll = async (): Promise<void> => {
    const version = await fetch('given/version')
      .then((response) => response.text())
      .catch(() => undefined);
    listener.onConnection(version !== undefined);
    if (version !== undefined && version !== seen) {
      const isCode = version.split(' ')[0] !== seen.split(' ')[0];
      seen = version;
      await listener.onSave(isCode);
    }
    setTimeout(poll, version === undefined ? POLL_MS.down : POLL_MS.up);
  };
  void poll();
}
