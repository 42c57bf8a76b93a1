// Algorithms for sweep-threads.test.ts. They import the built package, as a user's module does.
import { isMainThread } from 'node:worker_threads';
import { maekawa, ricartAgrawala } from 'quorate/machines';

export const own = { ...maekawa, name: 'own' };

/** Fails only if another thread judges it. */
export const telltale = {
  ...ricartAgrawala,
  properties: [
    {
      name: 'on-the-main-thread',
      always() {
        if (!isMainThread) throw new Error('judged by a helper');
        return true;
      },
    },
  ],
};
