/** How soon a dead leader is replaced, and whether a live one stays. */
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { median, quick, table, whole } from '../report.js';
import { kill, startWorker, until } from './processes.js';
import { startTransport } from './transports.js';

const DEFAULT_LEASE_MS = 8000;

/** Three processes hold an election. `wins` lists each new leader. */
async function electorate(transport, library) {
  const server = await startTransport(transport);
  const settings = {
    ...server.settings,
    library,
    ...(library === 'broadcast-channel' && { channel: `bench-${process.pid}` }),
    expected: ['link-reset'],
  };
  const [workers, ready, wins] = [new Map(), new Set(), []];
  const start = (id) => {
    ready.delete(id);
    const note = (word) =>
      word === 'ready' ? ready.add(id) : wins.push({ id, at: performance.now() });
    workers.set(id, startWorker('candidate.js', { ...settings, id }, note));
    return until(() => ready.has(id), `${id} to start`);
  };
  await Promise.all([...'abc'].map(start));
  await until(() => wins.length > 0, 'a first leader');
  const stop = () => Promise.all([...workers.values()].map(kill)).then(server.stop);
  return { workers, wins, start, stop };
}

async function failoverTimes([transport, library], rounds) {
  const { workers, wins, start, stop } = await electorate(transport, library);
  const durations = [];
  for (let round = 0; round < rounds; round++) {
    // broadcast-channel looks for its leader every 3 s, so the kills are spread over that period.
    await sleep(1200 + (3000 * round) / rounds);
    const [{ id }, known, killedAt] = [wins.at(-1), wins.length, performance.now()];
    await kill(workers.get(id));
    await until(() => wins.length > known, 'a new leader');
    durations.push(wins[known].at - killedAt);
    await start(id);
  }
  await stop();
  return durations.sort((a, b) => a - b);
}

export async function failover() {
  const rounds = quick ? 1 : 5;
  const entrants = [
    ['local', 'broadcast-channel'],
    ['local', 'quorate'],
    ['redis', 'quorate'],
    ['nats', 'quorate'],
  ];
  // They wait for timers and hardly compute, so they can run side by side.
  const results = await Promise.all(entrants.map((entrant) => failoverTimes(entrant, rounds)));
  const peer = median(results[0]);
  table(
    `From SIGKILL of the leader to a new one, and for Quorate to its first grant, ${rounds} times`,
    ['library', 'median ms', 'range ms', 'against broadcast-channel', 'leases'],
    entrants.map(([transport, library], nth) => [
      library === 'quorate' ? `Quorate on ${transport}` : library,
      whole(median(results[nth])),
      `${whole(results[nth][0])} to ${whole(results[nth].at(-1))}`,
      `${(median(results[nth]) / peer).toPrecision(2)}×`,
      library === 'quorate' ? (median(results[nth]) / DEFAULT_LEASE_MS).toFixed(2) : '',
    ]),
  );
}

export async function stability() {
  const seconds = quick ? 2 : 30;
  const { wins, stop } = await electorate('nats', 'quorate');
  const spin = () => new Worker('for (;;);', { eval: true });
  const spinners = Array.from({ length: availableParallelism() }, spin);
  await sleep(seconds * 1000);
  const needless = wins.length - 1;
  await Promise.all([stop(), ...spinners.map((spinner) => spinner.terminate())]);
  const row = [seconds, spinners.length, needless];
  table(
    'A healthy leader on a busy machine',
    ['seconds', 'busy cores', 'needless elections'],
    [row],
  );
}
