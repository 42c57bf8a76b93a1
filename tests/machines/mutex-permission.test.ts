/** The rules of the central server, Ricart-Agrawala and Lamport, one by one, on bare XState actors. */
import type { Algorithm } from 'quorate';
import {
  centralized,
  lamport,
  lamportOmitBoth,
  lamportOmitEarlier,
  lamportOmitLater,
  ricartAgrawala,
} from 'quorate/machines';
import { bare } from './bare.js';

/** P2 of three, having asked at time 1. */
function asking(algorithm: Algorithm) {
  const p2 = bare(algorithm, 2, [1, 2, 3]);
  p2.give('acquire');
  return p2;
}

describe('centralized', () => {
  /** The coordinator, having granted P1. */
  function taken(options = {}) {
    const p9 = bare(centralized, 9, [1, 9, 2, 3], options);
    expect(p9.give('REQUEST', { from: 1 })).toEqual([{ type: 'GRANT', to: 1 }]);
    return p9;
  }

  test('a client asks the highest id, enters on GRANT and says when it leaves', () => {
    const p1 = bare(centralized, 1, [1, 9, 2]);
    expect(p1.give('acquire')).toEqual([{ type: 'REQUEST', to: 9 }]);
    p1.give('GRANT', { from: 9 });
    expect(p1.state.client).toBe('held');
    expect(p1.give('release')).toEqual([{ type: 'RELEASE', to: 9 }]);
  });

  test('a denied client waits on, and does not ask again', () => {
    const p2 = asking(centralized);
    expect([p2.give('DENIED', { from: 3 }), p2.state.client]).toEqual([[], 'wanting']);
  });

  test.each([
    [{}, [{ type: 'DENIED', to: 2 }]],
    [{ silent: true }, []],
  ])('with %j, a request that must queue is answered with %j', (options, sent) => {
    const p9 = taken(options);
    expect([p9.give('REQUEST', { from: 2 }), p9.context.queue]).toEqual([sent, [2]]);
  });

  test('each RELEASE grants the next in order of arrival, and the last frees the section', () => {
    const p9 = taken();
    for (const from of [3, 2]) p9.give('REQUEST', { from });
    expect([1, 3, 2].map((from) => p9.give('RELEASE', { from }))).toEqual([
      [{ type: 'GRANT', to: 3 }],
      [{ type: 'GRANT', to: 2 }],
      [],
    ]);
    expect(p9.state.arbiter).toBe('free');
  });

  test('only the holder can release', () => {
    const p9 = taken();
    p9.give('REQUEST', { from: 2 });
    expect([p9.give('RELEASE', { from: 2 }), p9.context.holder]).toEqual([[], 1]);
  });
});

describe('ricart-agrawala', () => {
  test('a request goes to everyone else, stamped after all that was heard', () => {
    const p2 = bare(ricartAgrawala, 2, [1, 2, 3]);
    p2.give('REQUEST', { from: 1, stamp: 7 });
    expect(p2.give('acquire')).toEqual([1, 3].map((to) => ({ type: 'REQUEST', stamp: 8, to })));
  });

  test('an idle process agrees at once', () => {
    const sent = bare(ricartAgrawala, 2, [1, 2, 3]).give('REQUEST', { from: 3, stamp: 9 });
    expect(sent).toEqual([{ type: 'OK', to: 3 }]);
  });

  test('a waiting process agrees to an earlier request only, and ids break a tie', () => {
    const p2 = asking(ricartAgrawala);
    expect(p2.give('REQUEST', { from: 3, stamp: 1 })).toEqual([]);
    expect(p2.give('REQUEST', { from: 1, stamp: 1 })).toEqual([{ type: 'OK', to: 1 }]);
  });

  test('the stamp of the request decides, and not the present clock', () => {
    const p2 = asking(ricartAgrawala);
    p2.give('REQUEST', { from: 3, stamp: 9 });
    expect(p2.give('REQUEST', { from: 1, stamp: 2 })).toEqual([]);
  });

  test('entry takes an OK from each, and two from one will not do', () => {
    const p2 = asking(ricartAgrawala);
    for (const from of [1, 1]) p2.give('OK', { from });
    expect(p2.state).toBe('wanting');
    p2.give('OK', { from: 3 });
    expect(p2.state).toBe('held');
  });

  test('the holder defers everyone, and answers them when it leaves', () => {
    const p2 = asking(ricartAgrawala);
    for (const from of [1, 3]) p2.give('OK', { from });
    for (const from of [3, 1]) expect(p2.give('REQUEST', { from, stamp: 1 })).toEqual([]);
    expect(p2.give('release')).toEqual([1, 3].map((to) => ({ type: 'OK', to })));
    expect(p2.context).toMatchObject({ stamp: 0, awaited: [], deferred: [] });
  });
});

describe('lamport', () => {
  test('a request is queued, and goes to everyone else', () => {
    const p2 = bare(lamport, 2, [1, 2, 3]);
    expect(p2.give('acquire')).toEqual([1, 3].map((to) => ({ type: 'REQUEST', stamp: 1, to })));
    expect(p2.context.queue).toEqual([{ stamp: 1, id: 2 }]);
  });

  test('requests are queued by stamp and id, and answered with a later stamp', () => {
    const p2 = bare(lamport, 2, [1, 2, 3]);
    expect(p2.give('REQUEST', { from: 3, stamp: 4 })).toEqual([{ type: 'REPLY', stamp: 5, to: 3 }]);
    p2.give('REQUEST', { from: 1, stamp: 4 });
    expect(p2.context.queue).toEqual([1, 3].map((id) => ({ stamp: 4, id })));
  });

  test('a later message of any type will do for entry', () => {
    const p2 = asking(lamport);
    p2.give('REQUEST', { from: 3, stamp: 1 });
    expect(p2.state).toBe('wanting');
    p2.give('RELEASE', { from: 1, stamp: 2 });
    expect(p2.state).toBe('held');
  });

  test.each(['REPLY', 'RELEASE'])('an earlier %s will not', (type) => {
    const p2 = asking(lamport);
    p2.give('REPLY', { from: 3, stamp: 2 });
    p2.give(type, { from: 1, stamp: 1 });
    expect(p2.state).toBe('wanting');
  });

  test('an earlier request keeps it out until its RELEASE', () => {
    const p2 = asking(lamport);
    p2.give('REQUEST', { from: 1, stamp: 1 });
    for (const from of [1, 3]) p2.give('REPLY', { from, stamp: 2 });
    expect(p2.state).toBe('wanting');
    p2.give('RELEASE', { from: 1, stamp: 3 });
    expect(p2.state).toBe('held');
  });

  test('leaving dequeues the request and tells everyone', () => {
    const p2 = asking(lamport);
    for (const from of [1, 3]) p2.give('REPLY', { from, stamp: 2 });
    expect(p2.give('release')).toEqual([1, 3].map((to) => ({ type: 'RELEASE', stamp: 5, to })));
    expect(p2.context).toMatchObject({ stamp: 0, queue: [], awaited: [] });
  });

  test.each([
    { ...lamport, replies: { idle: 1, toEarlier: 1, toLater: 1, inside: 1 } },
    { ...lamportOmitLater, replies: { idle: 1, toEarlier: 0, toLater: 1, inside: 1 } },
    { ...lamportOmitEarlier, replies: { idle: 1, toEarlier: 1, toLater: 0, inside: 0 } },
    { ...lamportOmitBoth, replies: { idle: 1, toEarlier: 0, toLater: 0, inside: 0 } },
  ])('$name replies $replies', ({ replies, ...algorithm }) => {
    const holder = asking(algorithm);
    for (const from of [1, 3]) holder.give('REPLY', { from, stamp: 2 });
    expect({
      idle: bare(algorithm, 2, [1, 2, 3]).give('REQUEST', { from: 1, stamp: 1 }).length,
      toEarlier: asking(algorithm).give('REQUEST', { from: 1, stamp: 1 }).length,
      toLater: asking(algorithm).give('REQUEST', { from: 3, stamp: 1 }).length,
      inside: holder.give('REQUEST', { from: 3, stamp: 3 }).length,
    }).toEqual(replies);
  });
});
