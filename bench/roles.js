/** simulate, sweep and check on the algorithms with roles and monitors, small and large. */
import { check, checkHistory, keyValueModel, simulate, sweep } from 'quorate';
import { abdRegister, hirschbergSinclair, paxos, raft, twoPhaseCommit } from 'quorate/machines';
import { quick, table, times, whole } from './report.js';

const SECONDS = quick ? 0.1 : 1;

/** In CPU time, which varies less than the clock on a busy machine. */
async function timed(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return { ...result, cpu: (user + system) / 1e6 };
}

async function stepsPerSecond(work) {
  await work(0);
  let [steps, cpu] = [0, 0];
  for (let seed = 1; cpu < SECONDS; seed++) {
    const done = await timed(() => work(seed));
    steps += done.steps;
    cpu += done.cpu;
  }
  return steps / cpu;
}

const RUNS = [
  [twoPhaseCommit, '3 participants', {}],
  [twoPhaseCommit, '500 participants', { nodes: { participant: 500 } }],
  [paxos, '2 proposers, 3 acceptors', {}],
  [paxos, '5 proposers, 101 acceptors', { nodes: { proposer: 5, acceptor: 101 } }],
  [abdRegister, '2 clients, 3 replicas', {}],
  [abdRegister, '8 clients with 20 calls each', { nodes: { client: 8 }, requests: 20 }],
  [raft, '3 servers, 1 command', {}],
  [raft, '5 servers, 1,000 commands', { nodes: 5, start: 'all', requests: 200, think: 30 }],
  [raft, '51 servers, 51 commands', { nodes: 51, start: 'all' }],
  [hirschbergSinclair, '3 processes', {}],
  [hirschbergSinclair, '1,000 processes', { nodes: 1000 }],
];

const runs = [];
for (const [algorithm, size, scenario] of RUNS) {
  const one = (subject) => (seed) => simulate(subject, { ...scenario, seed, trace: false });
  // An endless run keeps its liveness properties, because they tell it when to stop.
  const live = algorithm.properties?.filter(({ eventually }) => eventually && algorithm.endless);
  const unjudged = {
    ...algorithm,
    properties: live,
    monitors: algorithm.endless && algorithm.monitors,
  };
  const judged = await stepsPerSecond(one(algorithm));
  const bare = await stepsPerSecond(one(unjudged));
  const count = Math.ceil((quick ? 2_000 : 100_000) / one(algorithm)(1).steps);
  const swept = await timed(() => sweep(algorithm, { ...scenario, runs: count }));
  runs.push([
    algorithm.name,
    size,
    whole(judged),
    times(bare / judged),
    whole(swept.steps / swept.cpu),
  ]);
}
table(
  'Steps per CPU second',
  ['algorithm', 'size', '`simulate`', 'without invariants', '`sweep`'],
  runs,
);

const CHECKS = [
  [twoPhaseCommit, 'default', {}],
  [paxos, 'default', {}],
  [abdRegister, 'default', {}],
  [raft, 'default', {}],
  [hirschbergSinclair, 'default', {}],
  [twoPhaseCommit, 'a restart', { faults: { restart: 1 } }],
  [
    paxos,
    '1 proposer, an acceptor crashes',
    { nodes: { proposer: 1 }, faults: { 'crash:acceptor': 1 } },
  ],
  [abdRegister, '1 call each, a replica crashes', { requests: 1, faults: { 'crash:replica': 1 } }],
  [raft, 'a restart', { faults: { restart: 1 } }],
  [hirschbergSinclair, '5 processes', { nodes: 5 }],
];

const checks = [];
for (const [algorithm, size, scenario] of CHECKS.slice(0, quick ? 1 : undefined)) {
  const { verdict, states, cpu } = await timed(() => check(algorithm, scenario));
  checks.push([algorithm.name, size, verdict, whole(states), cpu.toFixed(2)]);
}
table('`check`', ['algorithm', 'size', 'verdict', 'states', 'CPU seconds'], checks);

const histories = [];
for (const calls of quick ? [1_200] : [12_000, 120_000]) {
  const history = [];
  for (let round = 0; round < calls / 6; round++) {
    const key = `k${round % 10}`;
    const clients = [1, 2, 3, 4, 5, 6];
    for (const node of clients) {
      history.push(
        node % 2
          ? { type: 'put', node, key, value: 10 * round + node }
          : { type: 'get', node, key },
      );
    }
    for (const node of clients)
      history.push({ type: 'return', node, value: node % 2 ? null : 10 * round + 3 });
  }
  const { verdict, cpu } = await timed(() => checkHistory(keyValueModel(), history));
  histories.push([whole(calls), verdict, cpu.toFixed(2)]);
}
table(
  '`checkHistory`, with three puts and three gets at once on a key',
  ['calls', 'verdict', 'CPU seconds'],
  histories,
);
