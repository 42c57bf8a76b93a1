/** Listens under the id `child`, and adds to the register's number as often as it is told to. */
import { local } from 'quorate/local';

const [name, directory] = process.argv.slice(2);
const inbox = { receive: (frame) => process.send(frame), fail: console.error };
const { register } = await local(name, { directory }).connect('child', inbox);

process.on('message', async (times) => {
  for (let done = 0, value = await register.read(); done < times;) {
    const next = `${parseInt(value ?? '0') + 1} ${process.pid}`;
    value = await register.compareAndSet(value, next);
    if (value === next) done++;
  }
  process.send('done');
});
process.send('ready');
