/** What each transport needs, with the ways in which it can lose its data. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { connect } from '@nats-io/transport-node';
import { startWorker } from './processes.js';
import { startNats, startPostgres, startRedis } from './servers.js';

const remove = (path) => rmSync(path, { recursive: true, force: true, maxRetries: 9 });

/** Copies a folder, and gives the function that puts the copy in its place. */
function copyOf(folder) {
  cpSync(folder, `${folder}.copy`, { recursive: true });
  return () => {
    remove(folder);
    cpSync(`${folder}.copy`, folder, { recursive: true });
    remove(`${folder}.copy`);
  };
}

/** A server that keeps its data in `folder`. It restarts empty, or else from a copy. */
function forgetful(server, folder, { flush, save }) {
  const start = () => (remove(folder), mkdirSync(folder), server.start());
  async function backUp() {
    await save?.();
    const putBack = copyOf(folder);
    return () => server.stop().then(putBack).then(server.start);
  }
  return { broker: { ...server, start }, data: { flush, backUp } };
}

const transports = {
  local: (folder) => ({ data: { flush: () => remove(folder), backUp: () => copyOf(folder) } }),
  async redis(folder) {
    const server = await startRedis('--dir', folder);
    const call = (command) => () =>
      promisify(execFile)('redis-cli', ['-u', `redis://${server.address}`, command]);
    return forgetful(server, folder, { flush: call('FLUSHALL'), save: call('SAVE') });
  },
  async nats(folder) {
    const server = await startNats('--jetstream', '--store_dir', folder);
    async function flush() {
      const connection = await connect({ servers: server.address });
      await connection.request('$JS.API.STREAM.DELETE.KV_quorate', '', { timeout: 10_000 });
      await connection.close();
    }
    return forgetful(server, folder, { flush });
  },
  async postgres() {
    const broker = await startPostgres();
    async function backUp() {
      await broker.tool('pg_dump', '--clean', '--file', 'dump.sql');
      return () => broker.tool('psql', '--single-transaction', '--file', 'dump.sql');
    }
    const flush = () => broker.tool('psql', '-c', 'TRUNCATE quorate_registers');
    return { broker, data: { flush, backUp } };
  },
};

/** `settings` are for the workers. Their group has run before, so its start does not wait. */
export async function startTransport(transport) {
  if (!Object.hasOwn(transports, transport))
    throw new Error(`There is no transport "${transport}".`);
  const root = mkdtempSync(`${tmpdir()}/quorate-`);
  const directory = mkdtempSync(`${root}/`);
  const { broker, data } = await transports[transport](directory);
  const settings = { transport, directory, port: broker?.port };
  const first = { ...settings, library: 'quorate', leaseMs: 500, expected: ['slow-link'] };
  if (broker)
    await once(
      startWorker('script.js', first, () => {}),
      'exit',
    );
  async function stop() {
    await broker?.stop();
    remove(root);
  }
  return { broker, data, settings, stop };
}
