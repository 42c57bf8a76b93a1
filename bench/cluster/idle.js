/** Counts what an idle open group in one process sends, with each broadcast once per receiver. */
import { setTimeout as sleep } from 'node:timers/promises';
import { join, memory } from 'quorate/cluster';
import { settings } from './worker.js';

const { size, seconds } = settings;
const network = memory();
let [frames, characters] = [0, 0];
const count = (text) => ([frames, characters] = [frames + 1, characters + (text?.length ?? 0)]);
const counting = (register) =>
  register && {
    ...register,
    read: (...args) => (count(), register.read(...args)),
    compareAndSet: (...args) => (count(args.at(-1)), register.compareAndSet(...args)),
  };
const transport = {
  async connect(id, inbox) {
    const receive = (frame) => (count(frame), inbox.receive(frame));
    const connection = await network.connect(id, { receive, fail: (error) => inbox.fail(error) });
    return { ...connection, register: counting(connection.register) };
  },
};

const nodes = [];
while (nodes.length < size) nodes.push(await join({ transport }));
// A node that has used a lock renews a session, which is the most that an idle one sends.
for (const { locks } of nodes) await locks.request('once', () => {});
await sleep(1000);
[frames, characters] = [0, 0];
await sleep(1000 * seconds);
process.send({ frames: frames / seconds, characters: characters / seconds });
