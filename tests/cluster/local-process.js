/** Listens under the id `child`, and when told to, holds a lock or adds to the register's number. */
import { join } from 'quorate/cluster';
import { local } from 'quorate/local';

const [name, directory, user] = process.argv.slice(2);
if (user) {
  process.umask(0o077);
  if (process.getuid() === 0) process.setuid(Number(user));
}
const inbox = { receive: (frame) => process.send(frame), fail: console.error };
const { register } = await local(name, { directory }).connect('child', inbox);

async function hold() {
  const transport = local('group', { directory });
  const node = await join({ id: 'child', transport, leaseMs: 600_000 });
  await node.locks.request('x', ({ token }) => new Promise(() => process.send(token)));
}

process.on('message', async (times) => {
  if (times === 'hold') return hold();
  for (let done = 0, value = await register.read(); done < times;) {
    const next = `${parseInt(value ?? '0') + 1} ${process.pid}`;
    value = await register.compareAndSet(value, next);
    if (value === next) done++;
  }
  process.send('done');
});
process.send('ready');
