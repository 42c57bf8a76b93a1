import { majorityElection } from 'quorate/machines';
import { bare } from './bare.js';

// With a longest delay of 10.
const [BEAT, ROUND_TRIP, LEASE, PROMISE] = [10, 21, 80, 112];

const start = (id: number, more = {}) =>
  bare(majorityElection, id, [1, 2, 3], { maxDelay: 10, ...more });
const heartbeat = (from: number, term: number, round = 1) => ({ from, term, round, highest: term });

const typesOf = (sent: { type?: unknown }[]) => sent.map(({ type }) => type);

function candidate() {
  const p1 = start(1);
  p1.give('elect');
  p1.give('WILLING', { from: 2, highest: 6 });
  return p1;
}

function leader() {
  const p1 = candidate();
  p1.give('VOTE', { from: 2, term: 7 });
  return p1;
}

function follower(id: number) {
  const process = start(id);
  process.give('HEARTBEAT', heartbeat(1, 7));
  return process;
}

describe('a candidate', () => {
  test('polls first, and then stands for a term above all that it has heard of', () => {
    const p1 = start(1);
    expect(p1.give('elect')).toEqual([2, 3].map((to) => ({ type: 'POLL', to })));
    expect(p1.give('WILLING', { from: 3, highest: 6 })).toEqual(
      [2, 3].map((to) => ({ type: 'CANDIDATE', term: 7, to })),
    );
  });

  test('uses no term up while nobody answers its poll', () => {
    const p1 = start(1);
    for (let nth = 0; nth < 20; nth++) p1.wait(ROUND_TRIP);
    expect(p1.context.highest).toBe(0);
  });

  test('gives way only to a poll from a lower rank', () => {
    const p2 = start(2);
    p2.give('elect');
    expect(p2.give('POLL', { from: 3 })).toEqual([]);
    expect(p2.give('POLL', { from: 1 })).toEqual([{ type: 'WILLING', highest: 0, to: 1 }]);
  });

  test('counts no vote of another term, none that is late and none twice', () => {
    const p1 = candidate();
    p1.give('VOTE', { from: 2, term: 6 });
    p1.wait(ROUND_TRIP);
    p1.give('VOTE', { from: 2, term: 7 });
    expect(p1.context.leader).toBeNull();

    const ofFive = bare(majorityElection, 1, [1, 2, 3, 4, 5]);
    ofFive.give('elect');
    for (const from of [2, 3]) ofFive.give('WILLING', { from, highest: 0 });
    for (const from of [2, 2]) ofFive.give('VOTE', { from, term: 1 });
    expect(ofFive.state).toEqual({ electing: 'campaigning' });
  });
});

describe('a follower', () => {
  test('votes once per term', () => {
    const p3 = start(3);
    expect(p3.give('CANDIDATE', { from: 1, term: 7 })).toEqual([{ type: 'VOTE', term: 7, to: 1 }]);
    p3.wait(PROMISE);
    expect(p3.give('CANDIDATE', { from: 2, term: 7 })).toEqual([]);
    expect(p3.give('CANDIDATE', { from: 2, term: 8 })).toEqual([{ type: 'VOTE', term: 8, to: 2 }]);
  });

  test('ignores polls and candidates for a whole promise from the last heartbeat', () => {
    const p3 = follower(3);
    p3.wait(50);
    expect(p3.give('HEARTBEAT', heartbeat(1, 7, 2))).toEqual([
      { type: 'ACK', term: 7, round: 2, to: 1 },
    ]);
    p3.wait(PROMISE - 1);
    expect(p3.give('POLL', { from: 2 })).toEqual([]);
    expect(p3.give('CANDIDATE', { from: 2, term: 99 })).toEqual([]);
    p3.wait(1);
    expect(p3.give('POLL', { from: 2 })).toEqual([{ type: 'WILLING', highest: 7, to: 2 }]);
  });

  test('ignores the heartbeat and the resignation of an older term', () => {
    const p3 = follower(3);
    expect(p3.give('HEARTBEAT', heartbeat(2, 6))).toEqual([]);
    p3.give('RESIGN', { from: 2, term: 6, successor: 3 });
    expect(p3.context.leader).toBe(1);
  });

  test.each([
    ['RESIGN', { from: 1, term: 7, successor: 2 }],
    ['stopped', { id: 1 }],
  ])('stands at once on %s if it is the successor, and passes the news on first', (type, event) => {
    expect(typesOf(follower(2).give(type, event))).toEqual(['RESIGN', 'RESIGN', 'POLL', 'POLL']);
    const p3 = follower(3);
    expect([p3.give(type, event), p3.state]).toEqual([[], { follower: 'unbound' }]);
  });

  test('that abstains never stands, but votes', () => {
    const p2 = follower(2);
    p2.give('abstain');
    expect(p2.give('RESIGN', { from: 1, term: 7, successor: 2 })).toEqual([]);
    expect([...p2.wait(PROMISE), ...p2.give('elect')]).toEqual([]);
    expect(typesOf(p2.give('CANDIDATE', { from: 3, term: 8 }))).toEqual(['VOTE']);
  });

  test.each([
    [{ startedAt: 5 }, 45_000],
    [{ startedAt: 5, stored: { highest: 90_000 } }, 90_001],
  ])('that restarts with %j waits for a promise, and starts from %d', (input, highest) => {
    const p3 = start(3, { restarted: true, ...input });
    p3.wait(PROMISE - 1);
    expect(p3.give('CANDIDATE', { from: 1, term: 99_999 })).toEqual([]);
    expect(p3.give('HEARTBEAT', heartbeat(1, 7))).toEqual([]);
    p3.wait(1);
    expect(p3.give('POLL', { from: 1 })).toEqual([{ type: 'WILLING', highest, to: 1 }]);
  });
});

describe('a restarted process', () => {
  const welcome = (from: number, more = {}) => ({
    ...{ from, incarnation: 1, highest: 6, term: 0, round: 0 },
    ...more,
  });

  function restarted(id: number) {
    const process = start(id, { restarted: true });
    expect(typesOf(process.wait(1))).toEqual(['HELLO', 'HELLO']);
    return process;
  }

  test('stands as soon as every member has answered, above all their numbers', () => {
    const p1 = restarted(1);
    expect(p1.give('WELCOME', welcome(2, { highest: 40 }))).toEqual([]);
    expect(typesOf(p1.give('WELCOME', welcome(3)))).toEqual(['POLL', 'POLL']);
    expect(p1.give('WILLING', { from: 3, highest: 6 })).toMatchObject([{ term: 41 }, { term: 41 }]);
  });

  test('tells the first member that it would vote, in case it has missed the poll', () => {
    const p3 = restarted(3);
    p3.give('WELCOME', welcome(1));
    expect(p3.give('WELCOME', welcome(2))).toEqual([{ type: 'WILLING', highest: 6, to: 1 }]);
  });

  test('is bound again to a coordinator that may rely on its old promise', () => {
    const p1 = restarted(1);
    p1.give('WELCOME', welcome(2, { term: 5, round: 3 }));
    expect(p1.give('WELCOME', welcome(3))).toEqual([{ type: 'ACK', term: 5, round: 3, to: 2 }]);
    expect(p1.give('CANDIDATE', { from: 3, term: 8 })).toEqual([]);
  });

  test('counts no answer to the HELLO of an earlier start', () => {
    const p1 = restarted(1);
    for (const from of [2, 3]) p1.give('WELCOME', welcome(from, { incarnation: 9 }));
    expect(p1.state).toEqual({ follower: 'sittingOut' });
  });

  test('makes a candidate drop its votes', () => {
    const p1 = candidate();
    p1.give('HELLO', { from: 2, incarnation: 1 });
    p1.give('VOTE', { from: 2, term: 7 });
    expect(p1.state).toEqual({ electing: 'polling' });
  });
});

describe('a coordinator', () => {
  test('steps down one lease after its last majority', () => {
    const p1 = leader();
    p1.wait(5);
    p1.give('ACK', { from: 3, term: 7, round: 1 });
    expect(p1.wait(BEAT)).toMatchObject([2, 3].map((to) => ({ type: 'HEARTBEAT', round: 2, to })));
    p1.wait(LEASE - BEAT - 1);
    expect(p1.context.leader).toBe(1);
    p1.wait(1);
    expect(p1.context.leader).toBeNull();
  });

  test('gains no time from a late answer', () => {
    const p1 = leader();
    p1.wait(ROUND_TRIP);
    p1.give('ACK', { from: 3, term: 7, round: 1 });
    p1.wait(LEASE - ROUND_TRIP);
    expect(p1.context.leader).toBeNull();
  });

  test('ignores candidates, and follows the coordinator of a later term', () => {
    const p1 = leader();
    expect(p1.give('CANDIDATE', { from: 2, term: 8 })).toEqual([]);
    p1.give('HEARTBEAT', heartbeat(2, 8));
    expect(p1.context).toMatchObject({ leader: 2, term: 8 });
  });

  test('that resigns releases the others, and lets them stand first', () => {
    const p1 = leader();
    expect(p1.give('resign')).toEqual(
      [2, 3].map((to) => ({ type: 'RESIGN', term: 7, successor: 2, to })),
    );
    expect(p1.wait(PROMISE - 1)).toEqual([]);
  });

  test('that drains keeps the lead for a lease, and then resigns', () => {
    const p1 = leader();
    const beat = () => {
      p1.give('ACK', { from: 2, term: 7, round: p1.context.round });
      return typesOf(p1.wait(BEAT))[0];
    };
    p1.give('drain');
    const beats = Array.from({ length: LEASE / BEAT + 1 }, beat);
    expect(beats).toEqual([...Array(LEASE / BEAT).fill('HEARTBEAT'), 'RESIGN']);
  });
});

test('a lease too short to be renewed is refused', () => {
  expect(() => start(1, { lease: 31 }).give('elect')).toThrow('Use 32 or more');
});
