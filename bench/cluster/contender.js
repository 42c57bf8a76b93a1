/** Takes one lock over and over with one library, and notes when it had it. */
import { once } from 'node:events';
import { joinGroup, now, settings } from './worker.js';

const libraries = {
  async quorate() {
    const { node } = await joinGroup();
    return (work) => node.locks.request('bench', work);
  },
  async redlock({ port, retry }) {
    const [{ Redis }, { default: Redlock }] = await Promise.all([
      import('ioredis'),
      import('redlock'),
    ]);
    const redlock = new Redlock([new Redis(port, '127.0.0.1')], { retryCount: -1, ...retry });
    return async (work) => {
      const lock = await redlock.acquire(['bench'], 10_000);
      work();
      await lock.release();
    };
  },
  async 'proper-lockfile'({ file, retry }) {
    const { default: lockfile } = await import('proper-lockfile');
    const retries = { retries: 10, forever: true, factor: 1, ...retry };
    return async (work) => {
      const release = await lockfile.lock(file, { realpath: false, retries });
      work();
      await release();
    };
  },
};

const withLock = await libraries[settings.library](settings);
await withLock(() => {});
process.send('ready');

const [{ from, to }] = await once(process, 'message');
const entries = [];
const note = () => entries.push(now());
while (now() < from) await withLock(note);
const warm = process.cpuUsage();
while (now() < to) await withLock(note);
const { user, system } = process.cpuUsage(warm);
process.send({ moments: entries.filter((time) => time >= from && time < to), cpu: user + system });
