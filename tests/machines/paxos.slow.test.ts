import { check, simulate, sweep, type Scenario } from 'quorate';
import { paxos, paxosDuelling, paxosForgetful } from 'quorate/machines';
import { mutant, type Mutation } from './mutants.js';
import { play } from './scenarios.js';

const decisions = ({ trace }: Awaited<ReturnType<typeof play>>) =>
  trace.steps.flatMap((step) => step.outputs?.map(({ value }) => value) ?? []);

test.each([1, 3, 6])(
  'one proposer needs four delays and four messages for each of %i acceptors',
  (acceptor) => {
    const run = simulate(paxos, { nodes: { proposer: 1, acceptor }, delay: 1 });
    expect([decisions(run), run.messages.total, run.responseTime?.mean]).toEqual([
      ['red'],
      4 * acceptor,
      4,
    ]);
  },
);

test('it holds at its default size', async () => {
  expect((await check(paxos)).verdict).toBe('holds');
});

test.each([{ 'crash:proposer': 2 }, { 'restart:proposer': 1 }])(
  'three proposers survive %j',
  async (faults) => {
    const nodes = { proposer: 3, acceptor: 1 };
    expect((await sweep(paxos, { nodes, faults, runs: 500 })).verdict).toBe('holds');
    expect((await check(paxos, { nodes: { acceptor: 1 }, faults })).verdict).toBe('holds');
  },
);

test('it decides while a majority of acceptors is up, and says who is missing when not', async () => {
  const faults = { 'crash:acceptor': 2, 'crash:proposer': 1 };
  expect(
    (await sweep(paxos, { nodes: { proposer: 3, acceptor: 5 }, faults, runs: 300 })).verdict,
  ).toBe('holds');
  expect(simulate(paxos, { down: [4, 5], start: [1] }).violation?.explanation).toMatch(
    /waits for PROMISE from acceptor 4 \(crashed\), acceptor 5 \(crashed\)/,
  );
});

test('it agrees whatever fails', async () => {
  const faults = {
    restart: 4,
    loss: 3,
    duplicate: 3,
    pause: 1,
    partition: 1,
    heal: 1,
    reorder: true,
  };
  const result = await sweep(paxos, {
    nodes: { proposer: 3 },
    faults,
    property: 'agreement',
    runs: 500,
  });
  expect(result.verdict).toBe('holds');
});

describe('the lessons', () => {
  test('duelling proposers decide nothing, and no check says that they terminate', async () => {
    const run = await play('duelling-proposers');
    expect([run.verdict, decisions(run), run.messages.byType.NACK]).toEqual(['incomplete', [], 4]);
    expect((await check(paxosDuelling, { nodes: { acceptor: 1 } })).verdict).toBe('incomplete');
  });

  test('a forgetful acceptor lets two values be decided', async () => {
    const run = await play('forgetful-acceptor');
    expect([run.violation?.property, decisions(run)]).toEqual(['agreement', ['red', 'blue']]);
    expect(decisions(simulate(paxos, run.trace.scenario))).toEqual(['red', 'red']);
    const scenario = { nodes: { acceptor: 1 }, faults: { 'restart:acceptor': 1 } };
    expect((await check(paxosForgetful, scenario)).violation?.property).toBe('agreement');
  });
});

const one = { nodes: { acceptor: 1 } };

test.each<[string, string, Scenario, Mutation]>([
  [
    'ignores reported values',
    'agreement',
    one,
    { role: 'proposer', actions: { adoptValue: () => {} } },
  ],
  [
    'takes half for a majority',
    'agreement',
    { nodes: { acceptor: 2 } },
    { role: 'proposer', guards: { hasMajority: ({ context }) => context.answered.length > 0 } },
  ],
  [
    'counts answers to an old ballot',
    'agreement',
    {},
    {
      role: 'proposer',
      guards: {
        isForThisBallot: ({ event, context }) =>
          event.type !== 'NACK' || event.ballot === context.ballot,
      },
    },
  ],
  [
    'never tries again',
    'termination',
    { ...one, faults: { 'crash:proposer': 1 } },
    { role: 'proposer', guards: { mayRetry: () => false } },
  ],
  [
    'does not ask after a restart',
    'termination',
    { ...one, faults: { restart: 1 }, property: 'termination' },
    { role: 'proposer', actions: { inquire: () => {} } },
  ],
  [
    'breaks its promises',
    'agreement',
    one,
    { role: 'acceptor', guards: { isOutdated: () => false } },
  ],
  [
    'forgets its promise',
    'agreement',
    { ...one, faults: { 'restart:acceptor': 1 } },
    { forgets: 'promised' },
  ],
  [
    'keeps its decision to itself',
    'someone-decides',
    one,
    { role: 'proposer', actions: { decide() {} } },
  ],
  [
    'makes a value up',
    'validity',
    one,
    {
      role: 'proposer',
      actions: { keepValue: ({ context }) => (context.proposal = { ballot: 0, value: 'grey' }) },
    },
  ],
])('a mutant that %s breaks %s', async (_, property, scenario, mutation) => {
  expect((await check(mutant(paxos, mutation), scenario)).violation?.property).toBe(property);
});
