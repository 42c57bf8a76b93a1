/**
 * A register that the tabs and workers of an origin share. Each value has the key `[name, version]`,
 * and the highest is the current one. A writer adds the next version, which fails if that exists.
 */
import type { Register } from '../transport.js';

const STORE = 'registers';

interface Entry {
  version: number;
  value: string | undefined;
}

/**
 * Makes the changes and gives the current entry, or nothing if they broke a constraint. All requests
 * are committed at once, because a tab that froze between two would block the others. The database
 * is opened each time, so that it never blocks the user from clearing it.
 */
function transact(
  name: IDBValidKey,
  change?: (store: IDBObjectStore) => void,
): Promise<Entry | undefined> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open('quorate');
    opening.onerror = () => reject(opening.error);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, change ? 'readwrite' : 'readonly');
      const store = transaction.objectStore(STORE);
      change?.(store);
      const entries = store.getAll(IDBKeyRange.bound([name, 0], [name, Infinity]));
      transaction.commit();
      opening.result.close();
      transaction.oncomplete = () =>
        resolve(entries.result.at(-1) ?? { version: 0, value: undefined });
      // The error of a committed transaction need not name the request that failed.
      let isConflict = false;
      transaction.onerror = ({ target }) => {
        isConflict ||= (target as IDBRequest).error?.name === 'ConstraintError';
      };
      transaction.onabort = () => (isConflict ? resolve(undefined) : reject(transaction.error));
    };
  });
}

export const indexedDbRegister = (name: IDBValidKey): Register => ({
  read: async () => (await transact(name))!.value,
  async compareAndSet(expected, value) {
    for (;;) {
      const current = (await transact(name))!;
      if (current.value !== expected) return current.value;
      const version = current.version + 1;
      const after = await transact(name, (store) => {
        store.add({ version, value }, [name, version]);
        store.delete(IDBKeyRange.bound([name, 0], [name, current.version]));
      });
      if (after?.version === version) return value;
    }
  },
});
