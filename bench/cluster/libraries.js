/** Each library as `withLock(name, work)`, and how to end its use. */
import { joinGroup, postgresAt, settings } from './worker.js';

const libraries = {
  async quorate() {
    const { node, disconnect } = await joinGroup();
    return {
      withLock: (name, work) => node.locks.request(name, work),
      close: () => node.leave().then(disconnect),
    };
  },
  async redlock({ port, retry }) {
    const [{ Redis }, { default: Redlock }] = await Promise.all([
      import('ioredis'),
      import('redlock'),
    ]);
    const client = new Redis(port, '127.0.0.1');
    const redlock = new Redlock([client], { retryCount: -1, ...retry });
    async function withLock(name, work) {
      const lock = await redlock.acquire([name], 10_000);
      work();
      await lock.release();
    }
    return { withLock, close: () => client.disconnect() };
  },
  // At their quickest: one connection that stays open, and prepared statements.
  async 'advisory locks'({ port }) {
    const { Client } = await import('pg');
    const client = new Client(postgresAt(port));
    await client.connect();
    const call = (what, name) =>
      client.query({ name: what, text: `SELECT ${what}(hashtext($1))`, values: [name] });
    async function withLock(name, work) {
      await call('pg_advisory_lock', name);
      work();
      await call('pg_advisory_unlock', name);
    }
    return { withLock, close: () => client.end() };
  },
  async 'proper-lockfile'({ directory, retry }) {
    const { default: lockfile } = await import('proper-lockfile');
    const retries = { retries: 10, forever: true, factor: 1, ...retry };
    async function withLock(name, work) {
      const release = await lockfile.lock(`${directory}/${name}`, { realpath: false, retries });
      work();
      await release();
    }
    return { withLock, close() {} };
  },
};

export const { withLock, close } = await libraries[settings.library](settings);
