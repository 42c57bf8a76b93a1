/**
 * Locks and leadership beside redlock, proper-lockfile and broadcast-channel, as real processes.
 * Needs nats-server and redis-server.
 *
 *     node bench/cluster.js [--quick] [contention] [failover] [stability] [memory]
 */
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { kill, startNats, startRedis, startWorker, until } from './cluster/processes.js';
import { median, quick, table, times, whole } from './report.js';

const { positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});

const percent = (share) => `${(100 * share).toFixed(1)}%`;

const goals = [];
const goal = (what, measured, wanted, met) =>
  goals.push([what, measured, wanted, met ? 'met' : 'missed']);

/** Four processes take one lock as fast as they can. */
async function contend(settings, warmUpMs, measureMs) {
  const members = ['a', 'b', 'c', 'd'];
  const reports = new Map();
  const workers = members.map((id) =>
    startWorker('contender.js', { ...settings, id, members }, (report) => reports.set(id, report)),
  );
  await until(() => reports.size === members.length, 'the contenders to start');
  const from = Number(process.hrtime.bigint()) / 1e6 + warmUpMs;
  for (const worker of workers) worker.send({ from, to: from + measureMs });
  await sleep(warmUpMs + measureMs);
  await until(
    () => [...reports.values()].every(({ moments }) => moments),
    'the contenders to finish',
  );
  await Promise.all(workers.map(kill));
  const entries = [...reports].flatMap(([id, { moments }]) =>
    moments.map((time) => ({ id, time })),
  );
  entries.sort((a, b) => a.time - b.time);
  const changes = entries.filter(({ id }, nth) => nth > 0 && id !== entries[nth - 1].id).length;
  const shares = [...reports.values()].map(
    ({ moments }) => (moments.length * members.length) / entries.length,
  );
  return {
    changes: (changes * 1000) / measureMs,
    grants: (entries.length * 1000) / measureMs,
    cpu: [...reports.values()].reduce((sum, { cpu }) => sum + cpu, 0) / entries.length,
    unfairness: Math.max(...shares.map((share) => Math.abs(share - 1))),
  };
}

async function contention(broker) {
  const [redis, folder] = await Promise.all([startRedis(), mkdtemp(join(tmpdir(), 'quorate-'))]);
  const redlock = (retryDelay, retryJitter) => [
    `redlock, retry after ${retryDelay} ± ${retryJitter} ms`,
    { library: 'redlock', port: redis.port, retry: { retryDelay, retryJitter } },
  ];
  const lockfile = (ms) => [
    `proper-lockfile, retry after ${ms} ms`,
    {
      library: 'proper-lockfile',
      file: join(folder, `lock-${ms}`),
      retry: { minTimeout: ms, maxTimeout: ms },
    },
  ];
  const ours = ['Quorate over NATS', { library: 'quorate', broker: broker.address }];
  // Longer waits than these only mean fewer changes of owner.
  const peers = [
    redlock(0, 0),
    redlock(1, 1),
    redlock(2, 2),
    lockfile(0),
    lockfile(1),
    lockfile(2),
  ];
  const results = [];
  for (const [name, settings] of [ours, ...peers]) {
    results.push({ name, ...(await contend(settings, quick ? 200 : 5000, quick ? 500 : 10_000)) });
  }
  await Promise.all([redis.stop(), rm(folder, { recursive: true })]);
  const best = Math.max(...results.slice(1).map(({ changes }) => changes));
  table(
    'Four processes contend for one lock',
    [
      'library',
      'owner changes/s',
      'against the best peer',
      'grants/s',
      'worst share off equal',
      'µs of CPU per grant, without the server',
    ],
    results.map(({ name, changes, grants, unfairness, cpu }) => [
      name,
      whole(changes),
      times(changes / best),
      whole(grants),
      percent(unfairness),
      whole(cpu),
    ]),
  );
  const [{ changes, unfairness }] = results;
  goal(
    'Owner changes against the best peer',
    times(changes / best),
    'at least 2×',
    changes >= 2 * best,
  );
  goal('Worst share off equal', percent(unfairness), 'at most 10%', unfairness <= 0.1);
}

/** Three processes hold an election. `wins` lists each new leader. */
async function electorate(settings) {
  const members = ['a', 'b', 'c'];
  const [workers, ready, wins] = [new Map(), new Set(), []];
  const start = (id) => {
    ready.delete(id);
    const note = (word) =>
      word === 'ready' ? ready.add(id) : wins.push({ id, at: performance.now() });
    workers.set(id, startWorker('candidate.js', { ...settings, id, members }, note));
    return until(() => ready.has(id), `${id} to start`);
  };
  await Promise.all(members.map(start));
  await until(() => wins.length > 0, 'a first leader');
  return { workers, wins, start, stop: () => Promise.all([...workers.values()].map(kill)) };
}

async function failoverTimes(settings, rounds) {
  const { workers, wins, start, stop } = await electorate(settings);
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

async function failover(broker) {
  const rounds = quick ? 1 : 7;
  // Both wait for timers and hardly compute, so they can run side by side.
  const results = await Promise.all([
    failoverTimes({ library: 'quorate', broker: broker.address }, rounds),
    failoverTimes({ library: 'broadcast-channel', channel: `quorate-${process.pid}` }, rounds),
  ]);
  table(
    `From SIGKILL of the leader to a new one, ${rounds} times, on default settings`,
    ['library', 'median ms', 'range ms', 'against broadcast-channel'],
    ['Quorate over NATS', 'broadcast-channel'].map((name, nth) => [
      name,
      whole(median(results[nth])),
      `${whole(results[nth][0])} to ${whole(results[nth].at(-1))}`,
      times(median(results[nth]) / median(results[1])),
    ]),
  );
  const ratio = median(results[0]) / median(results[1]);
  goal('Failover against broadcast-channel', times(ratio), 'at most 0.5×', ratio <= 0.5);
}

async function stability(broker) {
  const seconds = quick ? 2 : 60;
  const { wins, stop } = await electorate({ library: 'quorate', broker: broker.address });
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
  goal(`Needless elections in ${seconds} busy seconds`, needless, 'none', needless === 0);
}

async function memory() {
  const [grants, names, samples] = quick ? [5000, 500, 5] : [100_000, 10_000, 5];
  let heaps;
  const note = (report) => (heaps = report);
  const worker = startWorker('heap.js', { grants, names, samples }, note, ['--expose-gc']);
  await until(() => heaps, 'the grants', 300_000);
  await kill(worker);
  table(
    'The heap of three nodes in one process',
    ['grants', 'distinct names', 'MB', 'against the first'],
    heaps.map((bytes, nth) => [
      whole((grants * (nth + 1)) / samples),
      whole((names * (nth + 1)) / samples),
      (bytes / 1e6).toFixed(2),
      times(bytes / heaps[0]),
    ]),
  );
  const growth = heaps.at(-1) / heaps[0];
  goal(
    `Heap after ${whole(grants)} grants against the first sample`,
    times(growth),
    'at most 1.05×',
    growth <= 1.05,
  );
}

const sections = { contention, failover, stability, memory };
const unknown = positionals.find((name) => !Object.hasOwn(sections, name));
if (unknown) throw new Error(`There is no section "${unknown}", only ${Object.keys(sections)}.`);
const broker = await startNats();
for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
  await sections[name](broker);
}
await broker.stop();
table('Goals', ['figure', 'measured', 'goal', 'verdict'], goals);
