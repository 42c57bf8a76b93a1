import { once } from 'node:events';
import { kill, startWorker, until } from './processes.js';

/** Long enough for two failovers on the default lease. */
const RECOVERY_MS = 60_000;

/** The soak's worker processes. A replacement in a fixed group takes the id of the one before. */
export class Replicas {
  workers = new Map();
  started = 0;
  /** Workers that ended with an error of their own. */
  crashes = 0;

  constructor(counter, settings) {
    this.counter = counter;
    this.settings = settings;
  }

  get ids() {
    return [...this.workers.keys()];
  }

  /** What each of them last said of its status. */
  get statuses() {
    return [...this.workers].map(([id, { reason }]) => `${id}: ${reason}`).join('\n');
  }

  start(replaces) {
    const id = this.settings.members ? replaces : `replica-${++this.started}`;
    const handle = (message, worker) =>
      message.type === 'status'
        ? (worker.reason = message.reason)
        : this.counter.handle(id, message, worker);
    const worker = startWorker('soak-worker.js', { ...this.settings, id }, handle);
    worker.once('exit', (code, signal) => {
      if (code === 0 || signal === 'SIGKILL') return;
      this.crashes++;
      console.error(`${id} ended with ${signal ?? code}.`);
    });
    this.workers.set(id, worker);
    return id;
  }

  tell(id, command, more) {
    this.workers.get(id).send({ command, ...more });
  }

  async leave(id) {
    this.tell(id, 'leave');
    await once(this.take(id), 'exit', { signal: AbortSignal.timeout(RECOVERY_MS) });
  }

  kill(id) {
    return kill(this.take(id));
  }

  take(id) {
    const worker = this.workers.get(id);
    this.workers.delete(id);
    return worker;
  }

  /** Resolves once each of them has written since now. */
  async served(ids = this.ids) {
    const { writes, lastWrite } = this.counter;
    for (const id of ids)
      await until(() => lastWrite.get(id) > writes, `${id} to be served`, RECOVERY_MS);
  }
}
