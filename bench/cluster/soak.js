/**
 * Three processes share a counter through a lock over NATS, while they are killed, paused and
 * restarted, and so is the broker.
 *
 *     node bench/cluster/soak.js [--faults 200] [--seed 1] [--no-token-check]
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Random } from 'quorate/core';
import { kill, startNats, startWorker, until } from './processes.js';

const MEMBERS = ['a', 'b', 'c'];
/** Long enough for faults to strike inside the critical section. */
const READ_MS = 10;

/** The resource, and the record of all that the workers have told it. */
class Counter {
  value = 0;
  highest = 0;
  writes = 0;
  refused = 0;
  lastWriter;
  leader;
  grants = [];
  terms = [];
  /** Writes under a token that had been overtaken, by whether the writer's signal had aborted. */
  lateWrites = { told: 0, untold: 0 };
  /** Is given the next worker that reads, before the answer goes out. */
  trap;

  constructor(checksTokens) {
    this.checksTokens = checksTokens;
  }

  async handle(id, { type, term, token, value, aborted }, worker) {
    if (type === 'lead') {
      this.leader = id;
      return void this.terms.push(term);
    }
    const stale = token < this.highest;
    this.highest = Math.max(this.highest, token);
    if (type === 'read') this.grants.push(token);
    else if (stale) this.lateWrites[aborted ? 'told' : 'untold']++;
    if (stale && this.checksTokens) {
      this.refused++;
      return void worker.send({});
    }
    if (type === 'write') {
      [this.value, this.lastWriter] = [value, id];
      this.writes++;
    }
    const answer = { value: this.value };
    if (type === 'read') {
      this.trap?.(id);
      await sleep(READ_MS);
    }
    worker.send(answer);
  }
}

function faultsOf({ counter, workers, start, broker, random }) {
  const served = (id) => until(() => counter.lastWriter === id, `${id} to be served`);
  const resumed = () => {
    const { writes } = counter;
    return until(() => counter.writes >= writes + MEMBERS.length, 'service to resume');
  };
  const victims = {
    holder: async (strike) => {
      const id = await new Promise((resolve) => (counter.trap = (id) => resolve(strike(id))));
      counter.trap = undefined;
      return id;
    },
    leader: (strike) => strike(counter.leader),
    anyone: (strike) => strike(random.pick(MEMBERS)),
  };
  const signal = (name) => (id) => (workers.get(id).kill(name), id);
  const faults = {};
  for (const [whom, choose] of Object.entries(victims)) {
    faults[`pause ${whom}`] = async () => {
      const id = await choose(signal('SIGSTOP'));
      await resumed();
      signal('SIGCONT')(id);
    };
    faults[`kill ${whom}`] = async () => {
      const id = await choose(signal('SIGKILL'));
      await resumed();
      start(id);
    };
  }
  Object.assign(faults, {
    async 'restart broker'() {
      await broker.stop();
      await sleep(random.below(1000));
      await broker.start();
    },
    async 'restart all'() {
      await Promise.all([...workers.values()].map(kill));
      MEMBERS.forEach(start);
    },
    async 'restart leader at once'() {
      const id = counter.leader;
      await kill(workers.get(id));
      start(id);
    },
    async 'pause holder for about a lease'() {
      const id = await victims.holder(signal('SIGSTOP'));
      await sleep(400 + random.below(700));
      signal('SIGCONT')(id);
    },
  });
  const everyoneServed = async () => {
    await resumed();
    for (const id of MEMBERS) await served(id);
  };
  return { faults: Object.entries(faults), everyoneServed };
}

const repeats = (numbers) => numbers.length - new Set(numbers).size;

/** Takes the kinds of fault in turn. Throws if service does not resume after one. */
export async function soak({ faults: count, checksTokens = true, seed = 1 }) {
  const broker = await startNats();
  const counter = new Counter(checksTokens);
  const workers = new Map();
  const start = (id) => {
    const settings = { id, members: MEMBERS, broker: broker.address };
    const handle = (message, worker) => counter.handle(id, message, worker);
    const worker = startWorker('soak-worker.js', settings, handle);
    worker.once('exit', (code, signal) => {
      if (!worker.killed || signal !== 'SIGKILL')
        console.error(`${id} ended with ${signal ?? code}.`);
    });
    workers.set(id, worker);
  };
  const random = new Random(seed);
  const { faults, everyoneServed } = faultsOf({ counter, workers, start, broker, random });
  try {
    MEMBERS.forEach(start);
    await everyoneServed();
    for (let nth = 0; nth < count; nth++) {
      const [name, inject] = faults[nth % faults.length];
      await sleep(random.below(100));
      await inject()
        .then(everyoneServed)
        .catch((cause) => Promise.reject(new Error(`Fault ${nth + 1}, ${name}`, { cause })));
    }
  } finally {
    await Promise.all([...workers.values()].map(kill));
    await broker.stop();
  }
  return {
    faults: count,
    grants: counter.grants.length,
    terms: counter.terms.length,
    updates: counter.writes,
    lostUpdates: counter.writes - counter.value,
    sharedTokens: repeats(counter.grants),
    sharedTerms: repeats(counter.terms),
    refused: counter.refused,
    lateWritesAfterAbort: counter.lateWrites.told,
    lateWritesWithoutAbort: counter.lateWrites.untold,
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values } = parseArgs({
    options: {
      faults: { type: 'string', default: '200' },
      seed: { type: 'string', default: '1' },
      'no-token-check': { type: 'boolean' },
    },
  });
  const result = await soak({
    faults: Number(values.faults),
    seed: Number(values.seed),
    checksTokens: !values['no-token-check'],
  });
  console.table(result);
  process.exitCode = result.lostUpdates || result.sharedTokens || result.sharedTerms ? 1 : 0;
}
