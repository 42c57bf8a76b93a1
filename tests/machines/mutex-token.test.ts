/** The rules of the algorithms with a token, one by one, on bare XState actors. */
import { simulate } from 'quorate';
import { pingPong, raToken, tokenRing, tokenRingAcks } from 'quorate/machines';
import { bare } from './bare.js';

const RING = [5, 2, 9, 4];

describe('ra-token', () => {
  test('the holder enters without a message, and keeps the token if nobody waits', () => {
    const p5 = bare(raToken, 5, RING);
    expect([p5.give('acquire'), p5.state]).toEqual([[], 'held']);
    expect([p5.give('release'), p5.state]).toEqual([[], 'keeping']);
  });

  test('anyone else numbers a request, and enters on the token', () => {
    const p2 = bare(raToken, 2, RING);
    expect(p2.give('acquire')).toEqual([5, 9, 4].map((to) => ({ type: 'REQUEST', number: 1, to })));
    p2.give('TOKEN', { from: 5, served: [0, 0, 0, 0] });
    expect(p2.state).toBe('held');
  });

  test('an idle holder answers a request with the token', () => {
    const sent = bare(raToken, 5, RING).give('REQUEST', { from: 9, number: 1 });
    expect(sent).toEqual([{ type: 'TOKEN', served: [0, 0, 0, 0], to: 9 }]);
  });

  function leavingAfter(requests: [from: number, number: number][], served: number[]) {
    const p9 = bare(raToken, 9, RING);
    p9.give('acquire');
    for (const [from, number] of requests) p9.give('REQUEST', { from, number });
    p9.give('TOKEN', { from: 5, served: Object.freeze(served) });
    return p9.give('release');
  }

  test('leaving marks the request as served, and ring order picks the next', () => {
    const sent = leavingAfter(
      [
        [2, 1],
        [5, 1],
      ],
      [0, 0, 0, 0],
    );
    expect(sent).toEqual([{ type: 'TOKEN', served: [0, 0, 1, 0], to: 5 }]);
  });

  test('a request that was served draws no token', () => {
    expect(leavingAfter([[2, 1]], [0, 1, 0, 0])).toEqual([]);
  });

  test('an overtaken request does not hide the newer one', () => {
    expect(
      leavingAfter(
        [
          [2, 2],
          [2, 1],
        ],
        [0, 1, 0, 0],
      ),
    ).toMatchObject([{ to: 2 }]);
  });

  test('a token that comes unasked goes on to whoever waits', () => {
    const p2 = bare(raToken, 2, RING);
    p2.give('REQUEST', { from: 4, number: 1 });
    expect(p2.give('TOKEN', { from: 5, served: [0, 0, 0, 0] })).toMatchObject([{ to: 4 }]);
  });
});

test.each([raToken, tokenRing, tokenRingAcks, pingPong])(
  'a restart mints no token in $name',
  (algorithm) => {
    const p5 = bare(algorithm, 5, RING, { restarted: true });
    expect(p5.give('ready')).toEqual([]);
    p5.give('acquire');
    expect(JSON.stringify(p5.state)).toContain('wanting');
  },
);

describe('token-ring', () => {
  test('the first of the ring starts the token', () => {
    expect(bare(tokenRing, 5, RING).give('ready')).toEqual([{ type: 'TOKEN', to: 2 }]);
    expect(bare(tokenRing, 2, RING).give('ready')).toEqual([]);
  });

  test('an idle process passes it on at once', () => {
    expect(bare(tokenRing, 4, RING).give('TOKEN', { from: 9 })).toEqual([{ type: 'TOKEN', to: 5 }]);
  });

  test('a visit is good for one entry', () => {
    const p2 = bare(tokenRing, 2, RING);
    p2.give('acquire');
    expect([p2.give('TOKEN', { from: 5 }), p2.state]).toEqual([[], 'held']);
    expect(p2.give('release')).toEqual([{ type: 'TOKEN', to: 9 }]);
    expect([p2.give('acquire'), p2.state]).toEqual([[], 'wanting']);
  });
});

describe('token-ring-acks', () => {
  const visit = [
    { type: 'ACK', to: 5 },
    { type: 'TOKEN', to: 9 },
  ];
  function visited(options = {}) {
    const p2 = bare(tokenRingAcks, 2, RING, { maxDelay: 1, ...options });
    expect(p2.give('TOKEN', { from: 5 })).toEqual(visit);
    return p2;
  }

  test('an ACK stops the timer', () => {
    const p2 = visited();
    p2.give('ACK', { from: 9 });
    expect(p2.wait(100)).toEqual([]);
  });

  test('nothing more is passed until the successor has acknowledged', () => {
    const p2 = visited();
    expect(p2.give('TOKEN', { from: 5 })).toEqual([visit[0]]);
    expect(p2.give('ACK', { from: 4 })).toEqual([]);
    expect(p2.give('ACK', { from: 9 })).toEqual([visit[1]]);
  });

  test.each([
    [{}, 3],
    [{ timeout: 8 }, 8],
  ])('with %j a successor is dropped for good after %i', (options, time) => {
    const p2 = visited(options);
    expect([p2.wait(time - 1), p2.wait(1)]).toEqual([[], [{ type: 'TOKEN', to: 4 }]]);
    p2.give('ACK', { from: 4 });
    expect(p2.give('TOKEN', { from: 5 })).toEqual([visit[0], { type: 'TOKEN', to: 4 }]);
  });

  test('the last process alive keeps the token, and can go on entering', () => {
    const script = [100, 200].map((at) => ({ node: 5, event: 'acquire', at }));
    const run = simulate(tokenRingAcks, { nodes: RING, down: [2, 9, 4], delay: 1, script });
    expect([run.verdict, run.messages.byType, run.entryDelay?.max]).toEqual([
      'holds',
      { TOKEN: 3 },
      0,
    ]);
  });
});

describe('ping-pong', () => {
  const both = (counter: number, to = 9) => ['PING', 'PONG'].map((type) => ({ type, counter, to }));
  function inside(options = {}) {
    const p2 = bare(pingPong, 2, RING, options);
    p2.give('acquire');
    p2.give('PING', { from: 5, counter: 4 });
    return p2;
  }

  test('the first of the ring starts both tokens at 1', () => {
    expect(bare(pingPong, 5, RING).give('ready')).toEqual(both(1, 2));
  });

  test('PING grants entry, and PONG does not', () => {
    const p2 = bare(pingPong, 2, RING);
    p2.give('acquire');
    expect([p2.give('PONG', { from: 5, counter: 1 }), p2.state]).toEqual([[both(1)[1]], 'wanting']);
    expect([p2.give('PING', { from: 5, counter: 1 }), p2.state]).toEqual([
      [],
      { held: 'withPing' },
    ]);
    expect(p2.give('release')).toEqual([both(1)[0]]);
  });

  test.each(['PING', 'PONG'])('%s twice running with one counter makes the other anew', (type) => {
    const p2 = bare(pingPong, 2, RING);
    for (const counter of [1, 2]) expect(p2.give(type, { from: 5, counter })).toHaveLength(1);
    expect(p2.give(type, { from: 5, counter: 2 })).toEqual(both(3));
  });

  test('a meeting advances both counters, modulo n+1 unless told otherwise', () => {
    for (const [options, next] of [
      [{}, 0],
      [{ modulus: 100 }, 5],
    ] as const) {
      const p2 = inside(options);
      p2.give('PONG', { from: 5, counter: 4 });
      expect(p2.give('release')).toEqual(both(next));
    }
  });

  test('after a meeting, a coin says whether PONG goes ahead', () => {
    const p2 = inside();
    expect(p2.give('PONG', { from: 5, counter: 4 })).toMatchObject([{ type: 'draw', below: 2 }]);
    expect(p2.give('drawn', { name: 'overtake', value: 1 })).toEqual([both(0)[1]]);
    expect(p2.give('release')).toEqual([both(0)[0]]);
  });

  test('a counter that cannot change is refused', () => {
    expect(() => simulate(pingPong, { options: { modulus: 1 } })).toThrow(/modulus.*at least 2/);
  });
});
