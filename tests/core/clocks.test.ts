import fc from 'fast-check';
import { lamportReceive, lamportTick, precedes } from 'quorate';
import { vectorCompare, vectorMerge, vectorReceive, vectorTick } from 'quorate';
import { executions, happenedBefore } from './executions.js';

test('a receipt ticks whether the clock is behind, level or ahead', () => {
  expect([lamportReceive(1, 5), lamportReceive(5, 5), lamportReceive(9, 5)]).toEqual([6, 6, 10]);
  expect(lamportTick(0)).toBe(1);
});

test('the total order goes by timestamp, then by id, and is strict', () => {
  expect(precedes({ stamp: 1, id: 9 }, { stamp: 2, id: 1 })).toBe(true);
  expect(precedes({ stamp: 2, id: 2 }, { stamp: 2, id: 10 })).toBe(true);
  expect(precedes({ stamp: 2, id: 10 }, { stamp: 2, id: 2 })).toBe(false);
  expect(precedes({ stamp: 2, id: 2 }, { stamp: 2, id: 2 })).toBe(false);
});

test.each([
  [{ p: 2, q: 1 }, { q: 1, r: 4, s: 1 }, 'concurrent', 'concurrent'],
  [{ p: 5 }, { p: 5, q: 0 }, 'equal', 'equal'],
  [{ p: 1, q: 1 }, { p: 1, q: 2 }, 'before', 'after'],
  [{}, { constructor: 1 }, 'before', 'after'],
  [[1], [1, 0], 'equal', 'equal'],
  [[1], [1, 0, 1], 'before', 'after'],
])('%j and %j: a missing counter is 0', (a, b, forward, backward) => {
  expect([vectorCompare(a, b), vectorCompare(b, a)]).toEqual([forward, backward]);
});

test("a receipt takes the maximum and ticks the receiver's own counter, changing no argument", () => {
  const [own, stamp] = [Object.freeze([0, 1, 0]), Object.freeze([2, 0, 0])];
  expect(vectorReceive(own, stamp, 1)).toEqual([2, 2, 0]);
  expect(vectorTick([], 2)).toEqual([0, 0, 1]);
  expect(vectorMerge([1], [0, 3])).toEqual([1, 3]);
  expect(vectorTick({}, 'toString')).toEqual({ toString: 1 });
  expect(JSON.stringify(vectorMerge({ q: 1 }, { p: 2 }))).toBe('{"p":2,"q":1}');
});

test('both kinds of vector give exactly happened-before, and Lamport clocks respect it', () => {
  const property = fc.property(executions, (events) => {
    const stamps = [];
    for (const { process, previous, cause } of events) {
      const own = stamps[previous] ?? { lamport: 0, dense: [], sparse: {} };
      const sent = stamps[cause];
      stamps.push({
        lamport: sent ? lamportReceive(own.lamport, sent.lamport) : lamportTick(own.lamport),
        dense: sent
          ? vectorReceive(own.dense, sent.dense, process)
          : vectorTick(own.dense, process),
        sparse: sent
          ? vectorReceive(own.sparse, sent.sparse, `p${process}`)
          : vectorTick(own.sparse, `p${process}`),
      });
    }
    const order = happenedBefore(events);
    const pairs = (judge) => stamps.map((a) => stamps.map((b) => judge(a, b)));
    expect(pairs((a, b) => vectorCompare(a.dense, b.dense))).toEqual(order);
    expect(pairs((a, b) => vectorCompare(a.sparse, b.sparse))).toEqual(order);
    const earlier = pairs((a, b) => a.lamport < b.lamport).flat();
    expect(order.flat().every((each, n) => each !== 'before' || earlier[n])).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
