import type { Register } from '../transport.js';

const STORE = 'registers';

/** Opens the database for each transaction, so that it never blocks a deletion or an upgrade. */
function transact(
  name: string,
  change: (value: string | undefined) => string | undefined,
): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open('quorate');
    opening.onerror = () => reject(opening.error);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, 'readwrite');
      opening.result.close();
      const store = transaction.objectStore(STORE);
      const reading = store.get(name);
      let value: string | undefined;
      reading.onsuccess = () => {
        value = change(reading.result);
        if (value !== reading.result) store.put(value, name);
        transaction.commit();
      };
      transaction.oncomplete = () => resolve(value);
      transaction.onabort = () => reject(transaction.error);
    };
  });
}

/** A register that the tabs and workers of an origin share. */
export const indexedDbRegister = (name: string): Register => ({
  read: () => transact(name, (value) => value),
  compareAndSet: (expected, next) => transact(name, (value) => (value === expected ? next : value)),
});
