/** Child processes that end with this one, for the benchmark, the soak and the broker tests. */
import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));

export function track(child) {
  children.add(child);
  child.once('exit', () => children.delete(child));
  return child;
}

export const kill = (child) => endWith('SIGKILL', child);

export async function endWith(signal, child) {
  if (!children.has(child)) return;
  // Not `once`, which rejects if a message to the dying worker fails.
  const exit = new Promise((resolve) => child.once('exit', resolve));
  child.kill(signal);
  await exit;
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
