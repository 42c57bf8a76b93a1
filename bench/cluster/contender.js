/** Takes locks over and over with one library, and notes when it had one. */
import { once } from 'node:events';
import { withLock } from './libraries.js';
import { now, settings } from './worker.js';

const { names = 1 } = settings;
let taken = 0;
const take = (work) => withLock(`name-${taken++ % names}`, work);

await take(() => {});
process.send('ready');

const [{ from, to }] = await once(process, 'message');
const entries = [];
const note = () => entries.push(now());
while (now() < from) await take(note);
const warm = process.cpuUsage();
while (now() < to) await take(note);
const { user, system } = process.cpuUsage(warm);
process.send({ moments: entries.filter((time) => time >= from && time < to), cpu: user + system });
