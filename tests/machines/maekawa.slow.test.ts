/** Maekawa's rules, one by one, on bare XState actors. P1's quorum is {1, 3, 4}. */
import { check, simulate, type Algorithm } from 'quorate';
import { maekawa, maekawaBasic, maekawaPublished } from 'quorate/machines';
import { bare } from './bare.js';
import { upTo } from './rings.js';
import { reference } from './reference.js';

const to = (type: string, ...ids: number[]) => ids.map((id) => ({ type, to: id }));

/** P1 as an arbiter, after the requests of these processes, all with the same stamp. */
function askedBy(algorithm: Algorithm, ...ids: number[]) {
  const p1 = bare(algorithm, 1, upTo(7));
  for (const from of ids) p1.give('REQUEST', { from, stamp: 1 });
  return p1;
}

/** P1 as a requester, with the votes of these processes. */
function votedBy(algorithm: Algorithm, ...ids: number[]) {
  const p1 = bare(algorithm, 1, upTo(7));
  p1.give('acquire');
  for (const from of ids) p1.give('GRANT', { from });
  return p1;
}

describe.each([maekawaBasic, maekawaPublished, maekawa])('$name', (algorithm) => {
  test('a request goes to the quorum, the process itself included', () => {
    expect(askedBy(algorithm).give('acquire')).toMatchObject(to('REQUEST', 1, 3, 4));
  });

  test('entry takes every vote, its own too, and leaving gives them back', () => {
    const p1 = votedBy(algorithm, 3, 4, 4);
    expect(p1.give('release')).toEqual([]);
    p1.give('GRANT', { from: 1 });
    expect(p1.give('release')).toEqual(to('RELEASE', 1, 3, 4));
  });

  test('a free arbiter grants, and is free again after the RELEASE', () => {
    const p1 = askedBy(algorithm);
    expect(p1.give('REQUEST', { from: 5, stamp: 1 })).toEqual(to('GRANT', 5));
    expect(p1.give('RELEASE', { from: 5 })).toEqual([]);
    expect(p1.state).toMatchObject({ arbiter: 'free' });
  });

  test('only the holder can give the vote back', () => {
    expect(askedBy(algorithm, 5, 6).give('RELEASE', { from: 6 })).toEqual([]);
  });
});

describe('the arbiter', () => {
  test('of maekawa-basic queues in silence, and grants in order of arrival', () => {
    const p1 = askedBy(maekawaBasic, 2, 7);
    expect(p1.give('REQUEST', { from: 5 })).toEqual([]);
    expect(p1.give('RELEASE', { from: 2 })).toEqual(to('GRANT', 7));
  });

  test('grants the earliest on RELEASE', () => {
    expect(askedBy(maekawa, 2, 7, 5).give('RELEASE', { from: 2 })).toEqual(to('GRANT', 5));
  });

  test('fails a request that is later than the holder, or than any in the queue', () => {
    expect(askedBy(maekawa, 5).give('REQUEST', { from: 2, stamp: 2 })).toEqual(to('FAILED', 2));
    expect(askedBy(maekawa, 7, 5).give('REQUEST', { from: 6, stamp: 1 })).toEqual(to('FAILED', 6));
  });

  test('inquires of the holder for the earliest request, and tells no queued one twice', () => {
    expect(askedBy(maekawa, 6, 7).give('REQUEST', { from: 5, stamp: 1 })).toEqual(to('INQUIRE', 6));
  });

  test('inquires once per grant, and fails the request that is displaced', () => {
    expect(askedBy(maekawa, 7, 6).give('REQUEST', { from: 5, stamp: 1 })).toEqual(to('FAILED', 6));
  });

  test('of maekawa-published does not tell the displaced request', () => {
    expect(askedBy(maekawaPublished, 7, 6).give('REQUEST', { from: 5, stamp: 1 })).toEqual([]);
  });

  test('on RELINQUISH grants the earliest, and queues the former holder without a FAILED', () => {
    const p1 = askedBy(maekawa, 7, 6);
    expect(p1.give('RELINQUISH', { from: 7 })).toEqual(to('GRANT', 6));
    expect(p1.give('REQUEST', { from: 5, stamp: 1 })).toEqual(to('INQUIRE', 6));
    expect(p1.context.queue).toEqual([5, 7].map((id) => ({ stamp: 1, id })));
  });
});

describe('the requester', () => {
  test('stamps its request after all that it has heard', () => {
    const p1 = askedBy(maekawa);
    p1.give('REQUEST', { from: 5, stamp: 8 });
    expect(p1.give('acquire')[0]).toMatchObject({ stamp: 9 });
  });

  test('gives a vote up once it is both inquired and blocked, in either order', () => {
    const [early, late] = [votedBy(maekawa, 3), votedBy(maekawa, 3)];
    expect(early.give('INQUIRE', { from: 3 })).toEqual([]);
    expect(early.give('FAILED', { from: 4 })).toEqual(to('RELINQUISH', 3));
    expect(late.give('FAILED', { from: 4 })).toEqual([]);
    expect(late.give('INQUIRE', { from: 3 })).toEqual(to('RELINQUISH', 3));
  });

  test('is no longer blocked once the arbiter that failed it has granted', () => {
    const p1 = votedBy(maekawa, 3);
    p1.give('FAILED', { from: 4 });
    p1.give('GRANT', { from: 4 });
    expect(p1.give('INQUIRE', { from: 3 })).toEqual([]);
  });

  test('stays blocked by an arbiter to which it has relinquished', () => {
    const p1 = votedBy(maekawa, 1, 3);
    p1.give('FAILED', { from: 4 });
    p1.give('INQUIRE', { from: 3 });
    p1.give('GRANT', { from: 4 });
    expect(p1.give('INQUIRE', { from: 1 })).toEqual(to('RELINQUISH', 1));
  });

  test('ignores an INQUIRE about a vote that it lacks', () => {
    const p1 = votedBy(maekawa);
    p1.give('INQUIRE', { from: 3 });
    p1.give('GRANT', { from: 3 });
    expect(p1.give('FAILED', { from: 4 })).toEqual([]);
  });

  test('forgets inquiries on entry, and ignores them inside', () => {
    const p1 = votedBy(maekawa, 1, 3);
    p1.give('INQUIRE', { from: 3 });
    p1.give('GRANT', { from: 4 });
    expect(p1.give('INQUIRE', { from: 4 })).toEqual([]);
    expect(p1.context).toMatchObject({ awaited: [], blockers: [], inquirers: [] });
  });
});

describe('the deadlocks of maekawa-basic on seven processes', () => {
  const { facts } = reference;
  const subsets = (size: number, from = 1): number[][] =>
    size === 0
      ? [[]]
      : upTo(7)
          .slice(from - 1)
          .flatMap((id) => subsets(size - 1, id + 1).map((rest) => [id, ...rest]));

  test.each([2, 3])('which sets of %i requesters can deadlock', async (size) => {
    const fact = facts.find(({ scenario }: { scenario: string }) =>
      scenario.includes(`sets of ${size} `),
    );
    const found = [];
    for (const start of subsets(size)) {
      const { verdict } = await check(maekawaBasic, { nodes: 7, start });
      if (verdict !== 'holds') found.push(start.join(''));
    }
    expect(found).toEqual(fact.deadlocking);
  });

  test('equal delays miss that of P1, P6 and P7, and all seven deadlock at once', () => {
    const three = simulate(maekawaBasic, { nodes: 7, delay: 1, start: [1, 6, 7] });
    expect([three.verdict, three.messages.total]).toEqual(['holds', 18]);
    const all = simulate(maekawaBasic, { nodes: 7, delay: 1 });
    expect([all.verdict, all.messages.byType]).toEqual(['violated', { REQUEST: 14 }]);
  });
});
