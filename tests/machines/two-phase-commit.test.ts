import { check, simulate, sweep } from 'quorate';
import { twoPhaseCommit } from 'quorate/machines';
import { mutant, type Mutation } from './mutants.js';
import { play } from './scenarios.js';

const two = { participant: 2 };
const outcomes = ({ trace }: Awaited<ReturnType<typeof play>>) =>
  trace.steps.flatMap(
    (step) => step.outputs?.map(({ outcome }) => `${'node' in step && step.node} ${outcome}`) ?? [],
  );

test.each([1, 3, 8])(
  '%i participants cost three messages each, and the answer takes two delays',
  (participant) => {
    const run = simulate(twoPhaseCommit, {
      nodes: { participant },
      delay: 1,
      options: { vote: 'yes' },
    });
    expect([run.verdict, run.messages.total, run.responseTime?.mean]).toEqual([
      'holds',
      3 * participant,
      2,
    ]);
  },
);

test('one no aborts everyone', () => {
  const run = simulate(twoPhaseCommit, { options: { vote: 'yes' }, inputs: { 3: { vote: 'no' } } });
  expect(outcomes(run).sort()).toEqual(['1 abort', '2 abort', '3 abort', '4 abort']);
});

test('a participant that recovers in doubt asks for the outcome', async () => {
  expect(outcomes(await play('participant-recovers'))).toEqual([
    '1 commit',
    '2 commit',
    '4 commit',
    '3 commit',
  ]);
});

test('it holds at its default size', async () => {
  expect((await check(twoPhaseCommit)).verdict).toBe('holds');
});

test.each([
  { 'crash:participant': 2 },
  { restart: 2 },
  { pause: 1 },
  { early: 1 },
  { duplicate: 1, reorder: true },
])('it survives %j', async (faults) => {
  expect((await check(twoPhaseCommit, { nodes: two, faults })).verdict).toBe('holds');
});

test('it blocks when the coordinator crashes', async () => {
  const { violation } = await check(twoPhaseCommit, {
    nodes: two,
    faults: { 'crash:coordinator': 1 },
  });
  expect(violation).toMatchObject({
    property: 'termination',
    explanation:
      'Participant 2 is prepared and waits for the outcome from coordinator 1 (crashed).',
  });
  expect((await play('coordinator-blocks')).violation?.property).toBe('termination');
});

test('it is atomic whatever fails', async () => {
  const faults = {
    crash: 2,
    recover: 2,
    loss: 2,
    duplicate: 1,
    partition: 1,
    heal: 1,
    early: 1,
    reorder: true,
  };
  expect((await sweep(twoPhaseCommit, { faults, property: 'atomicity', runs: 500 })).verdict).toBe(
    'holds',
  );
});

test.each<[string, string, object, Mutation]>([
  [
    'commits on the first yes',
    'atomicity',
    {},
    { role: 'coordinator', guards: { allVotedYes: ({ context }) => context.votes.length > 0 } },
  ],
  [
    'counts a vote twice',
    'atomicity',
    { duplicate: 1 },
    {
      role: 'coordinator',
      actions: { noteVote: ({ context, event }) => context.votes.push(event.from) },
    },
  ],
  [
    'has no timeout',
    'termination',
    { 'crash:participant': 1 },
    { role: 'coordinator', chart: { states: { collecting: { after: { voteTimeout: null } } } } },
  ],
  [
    'aborts alone when the coordinator is gone',
    'atomicity',
    { 'crash:coordinator': 1 },
    { role: 'participant', chart: { states: { prepared: { on: { suspect: 'aborted' } } } } },
  ],
  [
    'does not ask after a restart',
    'termination',
    { 'restart:participant': 1 },
    { role: 'participant', actions: { inquire: () => {} } },
  ],
  [
    'does not store a commit',
    'decisions-are-stored',
    {},
    { role: 'participant', actions: { commit() {} } },
  ],
  ['forgets its vote', 'atomicity', { 'restart:participant': 1 }, { forgets: 'prepared' }],
  ['forgets the outcome', 'atomicity', { 'restart:coordinator': 1 }, { forgets: 'outcome' }],
])('a mutant that %s breaks %s', async (_, property, faults, mutation) => {
  const { violation } = await check(mutant(twoPhaseCommit, mutation), { nodes: two, faults });
  expect(violation?.property).toBe(property);
});
