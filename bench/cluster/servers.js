/** Real servers on loopback, for the benchmark, the soak and the broker tests. */
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { endWith, track } from './processes.js';

const run = promisify(execFile);

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** `stop` is a crash, and `start` starts it again on the same port. */
async function startServer(command, argumentsFor, { signal = 'SIGKILL', ...options } = {}) {
  const port = await freePort();
  let child;
  const start = () =>
    new Promise((resolve, reject) => {
      child = track(spawn(command, argumentsFor(String(port)), options));
      let log = '';
      const ready = /is ready|ready to accept|\+monitor|process up/i;
      const read = (text) => ready.test((log = log.slice(-4000) + text)) && resolve();
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.once('error', () => reject(new Error(`${command} is not installed.`)));
      child.once('exit', function () {
        if (!this.killed) console.error(`${command} has stopped by itself:\n${log}`);
        reject(new Error(`${command} has stopped.`));
      });
    });
  await start();
  return { port, address: `127.0.0.1:${port}`, start, stop: () => endWith(signal, child) };
}

export const startNats = (...flags) =>
  startServer('nats-server', (port) => ['--addr', '127.0.0.1', '--port', port, ...flags]);

export const startRedis = (...flags) =>
  startServer('redis-server', (port) => [
    ...flags,
    '--bind',
    '127.0.0.1',
    '--port',
    port,
    '--save',
    '',
  ]);

/** PostgreSQL and PgBouncer refuse to run as root. Gives the options of a child process. */
function unprivilegedFolder() {
  const cwd = mkdtempSync(`${tmpdir()}/quorate-postgres-`);
  process.once('exit', () => rmSync(cwd, { recursive: true, force: true, maxRetries: 5 }));
  if (process.getuid() !== 0) return { cwd };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'postgres'])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** Debian keeps these off the PATH. */
function programOf(name) {
  const versions = existsSync('/usr/lib/postgresql') ? readdirSync('/usr/lib/postgresql') : [];
  const paths = versions.map((version) => `/usr/lib/postgresql/${version}/bin/${name}`);
  return [...paths, `/usr/sbin/${name}`].find(existsSync) ?? name;
}

/** It trusts every user, and keeps its data across `stop`. `tool` runs psql or pg_dump on it. */
export async function startPostgres() {
  const options = unprivilegedFolder();
  const setUp = ['--auth=trust', '--username=postgres', '--encoding=UTF8', '--no-locale'];
  await run(programOf('initdb'), ['data', ...setUp, '--no-sync'], options);
  const server = await startServer(
    programOf('postgres'),
    (port) => ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', ''],
    { ...options, signal: 'SIGQUIT' },
  );
  const url = `postgres://postgres@${server.address}/postgres`;
  const tool = async (name, ...flags) =>
    (await run(programOf(name), ['--dbname', url, ...flags], options)).stdout;
  const others = `FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`;
  const killConnections = () => tool('psql', '-c', `SELECT pg_terminate_backend(pid) ${others}`);
  return { ...server, tool, killConnections };
}

/** `mode` is `session` or `transaction`. */
export function startPgBouncer(postgres, mode) {
  const options = unprivilegedFolder();
  const settingsFor = (port) => `[databases]
postgres = host=127.0.0.1 port=${postgres.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
`;
  const argumentsFor = (port) => {
    writeFileSync(`${options.cwd}/pgbouncer.ini`, settingsFor(port));
    return ['pgbouncer.ini'];
  };
  return startServer(programOf('pgbouncer'), argumentsFor, options);
}
