/** What the browser keeps for the lab. It may refuse, and then things last as long as the page. */
import { QuorateError } from '../../core/index.js';
import { hashOf } from '../model/hash.js';
import type { Memory } from '../model/library.js';
import type { TextFile } from '../model/source.js';

/** Web storage throws where it is blocked or full. */
export function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const remembered = new Map<string, unknown>();

/** It belongs to the tab, so the next student at a shared computer does not find the answers. */
export const tabMemory: Memory = {
  get: (key) =>
    remembered.get(key) ?? unlessRefused(() => JSON.parse(sessionStorage[`quorate ${key}`])),
  set(key, value) {
    remembered.set(key, value);
    unlessRefused(() => sessionStorage.setItem(`quorate ${key}`, JSON.stringify(value)));
  },
};

const FILES_MAX = 5;

const resultOf = <Result>(request: IDBRequest<Result>): Promise<Result> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database: Promise<IDBDatabase> | undefined;

async function files(): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open('quorate-lab');
    request.onupgradeneeded = () => request.result.createObjectStore('files');
    database = resultOf(request);
  }
  return (await database).transaction('files', 'readwrite').objectStore('files');
}

const keys = new WeakMap<TextFile, string>();

/** Keeps a file that is too large for a link, and gives its key. Only the latest few are kept. */
export async function keepFile(file: TextFile): Promise<string> {
  if (keys.has(file)) return keys.get(file)!;
  // Keys sort by time, so the oldest come first.
  const key = `${Date.now().toString(36)}-${hashOf([file.name])}`;
  const store = await files();
  store.put(file, key);
  for (const old of (await resultOf(store.getAllKeys())).slice(0, -FILES_MAX)) store.delete(old);
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
  keys.set(file, key);
  return key;
}

export async function keptFile(key: string): Promise<TextFile> {
  const file: TextFile | undefined = await resultOf((await files()).get(key));
  if (!file)
    throw new QuorateError(
      'Its file was too large for a link, and this browser does not have it. Open the file again.',
    );
  keys.set(file, key);
  return file;
}
