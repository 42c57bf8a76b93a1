/** Two nodes on default settings add to one number under a lock. It runs in an installed project. */
import { setTimeout as sleep } from 'node:timers/promises';
import { broadcastChannel, join, memory } from 'quorate/cluster';

const [kind, port] = process.argv.slice(2);
const host = '127.0.0.1';
const network = memory();

/** Each gives a transport, and how to close its client. */
const transports = {
  memory: () => [network],
  broadcastChannel: () => [broadcastChannel('jobs')],
  async local() {
    const { local } = await import('quorate/local');
    return [local('jobs', { directory: 'sockets' })];
  },
  async redis() {
    const [{ Redis }, { redis }] = [await import('ioredis'), await import('quorate/redis')];
    const client = new Redis(Number(port), host);
    return [redis(client, 'jobs'), () => client.quit()];
  },
  async nats() {
    const { connect } = await import('@nats-io/transport-node');
    const { nats } = await import('quorate/nats');
    const connection = await connect({ servers: `${host}:${port}` });
    return [nats(connection, 'jobs'), () => connection.drain()];
  },
  async postgres() {
    const [{ Pool }, { postgres }] = [await import('pg'), await import('quorate/postgres')];
    const pool = new Pool({ host, port: Number(port), user: 'postgres' });
    return [postgres(pool, 'jobs'), () => pool.end()];
  },
};

/** The wait on a new broker is long enough to be reported. */
const onProblem = ({ message }) => message.includes('register is new') || console.error(message);

let count = 0;
async function work() {
  const [transport, close] = await transports[kind]();
  const node = await join({ transport, onProblem });
  for (let nth = 0; nth < 10; nth++) {
    await node.locks.request('count', async () => {
      count = await sleep(2, count + 1);
    });
  }
  await node.leave();
  await close?.();
}

await Promise.all([work(), work()]);
console.log(count);
