/** Real servers and workers, on loopback, for the benchmark, the soak and the broker tests. */
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));

function track(child) {
  children.add(child);
  child.once('exit', () => children.delete(child));
  return child;
}

export async function kill(child) {
  if (!children.has(child)) return;
  // Not `once`, which rejects if a message to the dying worker fails.
  const exit = new Promise((resolve) => child.once('exit', resolve));
  child.kill('SIGKILL');
  await exit;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function startServer(command, argumentsFor) {
  const port = await freePort();
  let child;
  const start = () =>
    new Promise((resolve, reject) => {
      child = track(spawn(command, argumentsFor(String(port))));
      let log = '';
      const read = (text) => /is ready|ready to accept/i.test((log += text)) && resolve();
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.once('error', () => reject(new Error(`${command} is not installed.`)));
      child.once('exit', (code, signal) => {
        if (signal !== 'SIGKILL') console.error(`${command} has stopped by itself:\n${log}`);
        reject(new Error(`${command} has stopped.`));
      });
    });
  await start();
  return { port, address: `127.0.0.1:${port}`, start, stop: () => kill(child) };
}

export const startNats = (...flags) =>
  startServer('nats-server', (port) => ['--addr', '127.0.0.1', '--port', port, ...flags]);

export const startRedis = () =>
  startServer('redis-server', (port) => ['--bind', '127.0.0.1', '--port', port, '--save', '']);

/** Starts what a transport needs. `settings` are for the workers, and a broker restarts empty. */
export async function startTransport(transport) {
  const directory = mkdtempSync(join(tmpdir(), 'quorate-'));
  const store = () => ['--jetstream', '--store_dir', mkdtempSync(join(directory, 'store-'))];
  const servers = {
    local: () => undefined,
    redis: startRedis,
    nats: () =>
      startServer('nats-server', (port) => ['--addr', '127.0.0.1', '--port', port, ...store()]),
  };
  if (!Object.hasOwn(servers, transport)) throw new Error(`There is no transport "${transport}".`);
  const broker = await servers[transport]();
  async function stop() {
    await broker?.stop();
    rmSync(directory, { recursive: true });
  }
  return { broker, settings: { transport, directory, port: broker?.port }, stop };
}

/** Runs a script of this folder. It finds `settings` in its first argument. */
export function startWorker(script, settings, onMessage, execArgv = []) {
  const file = new URL(script, import.meta.url);
  const child = track(fork(file, [JSON.stringify(settings)], { execArgv }));
  // A message to a worker that has just been killed goes nowhere, which is as it should be.
  child.on('error', () => {});
  return child.on('message', (message) => onMessage(message, child));
}

export async function until(condition, what, timeoutMs = 30_000) {
  const deadline = performance.now() + timeoutMs;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs} ms for ${what}.`);
    await sleep(5);
  }
}
