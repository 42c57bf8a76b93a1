import { check, protocol, simulate, vectorReceive, type Algorithm, type Id } from 'quorate';
import { bully, lamportClock, loadAlgorithm, ringElection, vectorClock } from 'quorate/machines';
import { judge, patched, rows, transitionsOf, verdictsOf } from './election-cases.js';

/** A winner that took part stays a participant: for ever, or until its announcement is back. */
function winnerKeepsFlag(algorithm: Algorithm, clearsOnReturn: boolean) {
  const win = { guard: 'isOwnId', actions: 'announce', target: 'flaggedWinner' };
  const ELECTION = [win, ...(transitionsOf(algorithm, 'electing', 'ELECTION') as object[])];
  const back = { guard: 'isOwnId', actions: 'follow', target: 'coordinator' };
  const ELECTED = [back, transitionsOf(algorithm, 'electing', 'ELECTED')];
  const on = clearsOnReturn ? { ELECTION, ELECTED } : { ELECTION };
  return patched(algorithm, {
    states: { electing: { on }, flaggedWinner: { tags: 'coordinator', on } },
  });
}

/** Both messages go on until they are back where they began. A list names nobody twice. */
const onlyInitiatorRemoves = protocol<{
  messages:
    { type: 'ELECTION'; members: Id[] } | { type: 'COORDINATOR'; leader: Id; informed: Id[] };
  context: { leader: Id; successor: Id };
}>()
  .upon('ELECTION', {
    guards: { hasComeRound: ({ context, event }) => event.members[0] === context.id },
    actions: {
      joinList: ({ context: { id, successor }, event, send }) =>
        send(successor, { type: 'ELECTION', members: [...new Set([...event.members, id])] }),
    },
  })
  .upon('COORDINATOR', {
    guards: { hasBeenInformed: ({ context, event }) => event.informed[0] === context.id },
    actions: {
      recordAndForward({ context, event: { leader, informed }, send }) {
        context.leader = leader;
        send(context.successor, {
          type: 'COORDINATOR',
          leader,
          informed: [informed[0] ?? context.id],
        });
      },
    },
  }).implementations;

const MISTAKES: Record<string, (algorithm: Algorithm) => Algorithm> = {
  'deliver-on-arrival': (algorithm) => patched(algorithm, {}, { guards: { isNext: () => true } }),
  'winner-clears-never': (algorithm) => winnerKeepsFlag(algorithm, false),
  'winner-clears-return': (algorithm) => winnerKeepsFlag(algorithm, true),
  'only-initiator-removes': (algorithm) => patched(algorithm, {}, onlyInitiatorRemoves),
};

const mistakes = rows.filter(({ algorithm }) => algorithm.includes('/'));

test('the reference has 18 verdicts on mistakes in these algorithms', () => {
  expect(mistakes).toHaveLength(18);
});

test.each(mistakes.map((row) => [row.title, row] as const))('%s', async (_, row) => {
  const [name, mistake] = row.algorithm.split('/');
  expect(await judge(MISTAKES[mistake](await loadAlgorithm(name)), row)).toEqual(verdictsOf(row));
});

test('a list that only its initiator removes outlives the initiator for ever', () => {
  const schedule = [{ kind: 'crash', node: 1, at: 1 } as const];
  const scenario = { nodes: 4, start: [1], delay: 1, schedule, until: { time: 500 } };
  expect(simulate(MISTAKES['only-initiator-removes'](ringElection), scenario).ending).toBe('until');
  expect(simulate(ringElection, scenario)).toMatchObject({ ending: 'quiet', verdict: 'holds' });
});

test('an answer timeout of just one round trip gives two coordinators', async () => {
  const hasty = patched(bully, {}, { delays: { answerTimeout: 2 } });
  expect((await check(hasty, { start: [1] })).violation?.property).toBe('one-leader');
});

test('a Lamport clock that only catches up breaks the clock condition', async () => {
  const { implementations } = protocol<{
    messages: { type: 'MESSAGE'; stamp: number };
    context: { clock: number; causes: number[] };
  }>().upon('MESSAGE', {
    actions: {
      jumpPastStamp({ context, event }) {
        context.causes = [context.clock, event.stamp];
        if (event.stamp > context.clock) context.clock = event.stamp + 1;
      },
    },
  });
  const { violation } = await check(patched(lamportClock, {}, implementations));
  expect(violation?.property).toBe('clock-condition');
});

test('a vector clock that adds one to the sender’s counter invents a cause', async () => {
  const { implementations } = protocol<{
    messages: { type: 'MESSAGE'; stamp: number[] };
    context: { clock: number[]; causes: number[][] };
  }>().upon('MESSAGE', {
    actions: {
      mergeAndTick({ context, event }) {
        context.causes = [[...context.clock], event.stamp];
        context.clock = vectorReceive(context.clock, event.stamp, event.from - 1);
      },
    },
  });
  const { violation } = await check(patched(vectorClock, {}, implementations));
  expect(violation?.property).toBe('no-false-causes');
});
