import { check, simulate, sweep, type JsonObject, type Scenario } from 'quorate';
import { raft, raftEagerCommit } from 'quorate/machines';
import { bare } from './bare.js';
import { mutant, type Mutation } from './mutants.js';
import { play } from './scenarios.js';

const entries = (...terms: number[]) =>
  terms.map((term) => ({ term, origin: 3, serial: 0, command: null }));
const server = (stored: JsonObject = {}) => bare(raft, 1, [1, 2, 3], { maxDelay: 1, stored });
const termsOf = ({ context }: ReturnType<typeof server>) => context.log.map(({ term }) => term);
const sent = (events: JsonObject[]) => events.filter(({ to }) => to !== undefined);

describe('the rules of the paper', () => {
  const request = { from: 2, term: 2, lastIndex: 0, lastTerm: 0 };
  const append = { from: 2, term: 3, index: 0, indexTerm: 0, entries: [], commit: 0 };

  test('5.1: an outdated request is answered with the present term', () => {
    expect(server({ term: 5 }).give('APPEND', append)).toEqual([
      { type: 'OUTDATED', term: 5, to: 2 },
    ]);
  });

  test('5.2: a server votes once in a term, even across a restart', () => {
    expect(server().give('REQUEST_VOTE', request)).toEqual([{ type: 'VOTE', term: 2, to: 2 }]);
    expect(server({ term: 2, votedFor: 3 }).give('REQUEST_VOTE', request)).toEqual([]);
  });

  test('5.2: a heartbeat puts the election off, and a refused candidate does not', () => {
    const [heard, asked] = [server(), server({ log: entries(1) })];
    for (const one of [heard, asked]) one.wait(8);
    heard.give('APPEND', append);
    asked.give('REQUEST_VOTE', request);
    for (const one of [heard, asked]) one.wait(2);
    expect([heard.state, asked.state]).toEqual(['follower', 'candidate']);
  });

  test('5.3: a conflict removes the rest of the log, and an old APPEND removes nothing', () => {
    const follower = server({ term: 2, log: entries(1, 2, 2) });
    follower.give('APPEND', { ...append, entries: entries(1) });
    expect(termsOf(follower)).toEqual([1, 2, 2]);
    follower.give('APPEND', { ...append, entries: entries(1, 3) });
    expect(termsOf(follower)).toEqual([1, 3]);
  });

  test('5.3: a follower commits only what it knows to match', () => {
    const follower = server({ term: 2, log: entries(1, 2) });
    follower.give('APPEND', { ...append, index: 1, indexTerm: 1, commit: 2 });
    expect(follower.context.commit).toBe(1);
  });

  test.each([
    [1, 5, false],
    [2, 1, false],
    [2, 2, true],
    [3, 1, true],
  ])(
    '5.4.1: a log that ends in term %i at index %i gets the vote: %s',
    (lastTerm, lastIndex, votes) => {
      const answers = server({ log: entries(1, 2) }).give('REQUEST_VOTE', {
        ...request,
        term: 4,
        lastTerm,
        lastIndex,
      });
      expect(answers.length > 0).toBe(votes);
    },
  );

  test('5.4.2: an old entry is committed only with one of the present term', () => {
    const leader = server({ term: 2, log: entries(1) });
    leader.give('elect');
    leader.give('VOTE', { from: 2, term: 3 });
    leader.give('APPENDED', { from: 2, term: 3, index: 1 });
    expect([termsOf(leader), leader.context.commit]).toEqual([[1, 3], 0]);
    leader.give('APPENDED', { from: 2, term: 3, index: 2 });
    expect(leader.context.commit).toBe(2);
  });

  test('a command that only a deposed leader appended is forwarded again', () => {
    const follower = server();
    follower.give('submit', { command: 'x' });
    follower.give('APPEND', {
      ...append,
      entries: [{ term: 3, origin: 1, serial: 1, command: 'x' }],
    });
    const answers = sent(follower.give('APPEND', { ...append, from: 3, term: 4 }));
    expect(answers.map(({ type }) => type)).toEqual(['APPENDED', 'FORWARD']);
  });
});

/** What each server has applied in the end. */
function appliedIn({ trace }: Awaited<ReturnType<typeof play>>) {
  const logs: Record<number, unknown[]> = {};
  for (const step of trace.steps) {
    for (const { type, index, entry } of step.outputs ?? []) {
      if (type === 'applied' && 'node' in step)
        (logs[step.node] ??= [])[Number(index) - 1] = (entry as JsonObject).command;
    }
  }
  return Object.values(logs);
}

test('figure 8: an entry on a majority is overwritten, which is safe only if it was not committed', async () => {
  const run = await play('raft-figure-8');
  expect([run.verdict, appliedIn(run)]).toEqual(['holds', Array(5).fill(['w', 'y', null])]);
  expect(simulate(raftEagerCommit, run.trace.scenario).violation).toMatchObject({
    property: 'leader-completeness',
    explanation:
      "P5 leads term 5 without P1's command 1 of term 2, which was committed at index 2 in term 4.",
  });
});

test.each([1, 2, 5])(
  '%i servers apply every command once, through losses and early timeouts',
  (nodes) => {
    for (const seed of [1, 2, 3, 4, 5]) {
      const faults = { loss: 8, duplicate: 8, early: 4, reorder: true };
      const run = simulate(raft, { nodes, start: 'all', requests: 4, think: 40, faults, seed });
      const [commands] = appliedIn(run).map((log) => log.filter((command) => command !== null));
      expect([run.verdict, commands.length, new Set(commands).size]).toEqual([
        'holds',
        4 * nodes,
        4 * nodes,
      ]);
    }
  },
);

test('an election, and a command at the leader, each cost 2(n−1) messages', () => {
  const script = [{ node: 1, event: { type: 'submit', command: 1 }, at: 12 }];
  const sentUntil = (time: number) =>
    simulate(raft, { nodes: 5, delay: 1, script, until: { time } }).messages.byType;
  expect(sentUntil(10)).toEqual({ REQUEST_VOTE: 4, VOTE: 4 });
  expect(sentUntil(13)).toMatchObject({ APPEND: 4 + 4, APPENDED: 4 + 4 });
});

const STORM: Scenario = {
  start: 'all',
  requests: 2,
  think: 60,
  options: { batch: 1 },
  faults: { restart: 3, early: 12, loss: 10, duplicate: 3, partition: 1, heal: 1, reorder: true },
};

test('it holds through a storm of faults', async () => {
  expect((await sweep(raft, { ...STORM, runs: 150 })).verdict).toBe('holds');
});

const at = (time: number, node: number, type = 'elect') => ({
  node,
  at: time,
  event: { type, command: node },
});
const RIVALS: Scenario = { delay: 1, script: [at(0, 1), at(0, 2)] };
/** P1 commits a command with P2 alone. Then P3, which lacks it, stands for election. */
const stale = (...faults: NonNullable<Scenario['schedule']>): Scenario => ({
  delay: 1,
  script: [at(0, 1), at(4, 1, 'submit'), at(8, 3), at(8, 3, 'submit')],
  schedule: [
    { kind: 'partition', nodes: [3], at: 4 },
    { kind: 'crash', node: 1, at: 7 },
    { kind: 'heal', at: 7 },
    ...faults,
  ],
});
/** P3 votes for P1 and restarts. Then P2, which has heard nothing, stands in the same term. */
const SECOND_VOTE: Scenario = {
  delay: 1,
  script: [at(0, 1), at(2, 2)],
  schedule: [
    { kind: 'loss', node: 2, at: 0 },
    { kind: 'restart', node: 3, at: 2 },
    { kind: 'loss', node: 2, type: 'APPEND', at: 0 },
  ],
};
const FIGURE_8 = (await play('raft-figure-8')).trace.scenario;

test.each<[string, string, Scenario, Mutation]>([
  [
    'votes twice',
    'election-safety',
    SECOND_VOTE,
    { guards: { hasVoteToGive: ({ context, event }) => event.term >= context.term } },
  ],
  ['leads on its own vote', 'election-safety', RIVALS, { guards: { hasMajority: () => true } }],
  ['forgets its vote', 'election-safety', SECOND_VOTE, { forgets: 'votedFor' }],
  [
    'rewrites an entry as it leads',
    'leader-append-only',
    stale(),
    { actions: { commit: ({ context }) => (context.log[0].term = 0) } },
  ],
  [
    'skips the consistency check',
    'log-matching',
    FIGURE_8,
    { guards: { matchesLog: ({ context, event }) => event.index <= context.log.length } },
  ],
  ['votes for a stale log', 'leader-completeness', stale(), { guards: { isUpToDate: () => true } }],
  [
    'votes for a stale log',
    'state-machine-safety',
    stale(),
    { guards: { isUpToDate: () => true } },
  ],
  [
    'forgets its log',
    'leader-completeness',
    stale({ kind: 'restart', node: 2, at: 7 }),
    { forgets: 'log' },
  ],
])('a mutant that %s breaks %s, where the real chart holds', (_, property, scenario, mutation) => {
  expect(simulate(raft, scenario).verdict).toBe('holds');
  const until = { time: 100 };
  expect(
    simulate(mutant(raft, mutation), { ...scenario, property, until }).violation?.property,
  ).toBe(property);
});

test('a mutant that never forwards a command fails the plain check', async () => {
  const { violation } = await check(mutant(raft, { actions: { forwardMissing: () => {} } }));
  expect(violation?.property).toBe('every-command-applied');
});
