import fc from 'fast-check';
import { simulate, type Algorithm } from 'quorate';
import { changRoberts, changRobertsFlagOnInitiate, changRobertsPlain } from 'quorate/machines';
import { bare } from './bare.js';
import { anyElection, anyNetwork, SEEDED, upTo } from './rings.js';

const p2Of = (algorithm: Algorithm) => bare(algorithm, 2, [3, 2, 4, 1]);
const election = (id: number) => [{ type: 'ELECTION', id, to: 4 }];

describe.each([changRoberts, changRobertsFlagOnInitiate, changRobertsPlain])(
  '$name',
  (algorithm) => {
    test('an initiator sends its id to its successor', () => {
      expect(p2Of(algorithm).give('elect')).toEqual(election(2));
    });

    test('a smaller id is passed on, by an initiator too', () => {
      const p2 = p2Of(algorithm);
      expect(p2.give('ELECTION', { from: 3, id: 1 })).toEqual(election(1));
      p2.give('elect');
      expect(p2.give('ELECTION', { from: 3, id: 1 })).toEqual(election(1));
    });

    test('a newcomer replaces a larger id with its own', () => {
      expect(p2Of(algorithm).give('ELECTION', { from: 3, id: 3 })).toEqual(election(2));
    });

    test('the id that comes home wins, and its announcement goes round once', () => {
      const p2 = p2Of(algorithm);
      p2.give('elect');
      expect(p2.give('ELECTION', { from: 3, id: 2 })).toEqual([{ type: 'ELECTED', id: 2, to: 4 }]);
      expect(p2.give('ELECTED', { from: 3, id: 2 })).toEqual([]);
      expect([p2.state, p2.context.leader]).toEqual(['coordinator', 2]);
    });

    test('an announcement is recorded and passed on, and ends the participation', () => {
      const p2 = p2Of(algorithm);
      p2.give('elect');
      expect(p2.give('ELECTED', { from: 3, id: 1 })).toEqual([{ type: 'ELECTED', id: 1, to: 4 }]);
      expect([p2.state, p2.context.leader]).toEqual(['follower', 1]);
    });

    test('on any ring, with starts at any time, nobody names any id but the smallest', () => {
      fc.assert(
        fc.property(anyElection(), (network) => {
          const { verdict, trace } = simulate(algorithm, { ...network, jitter: 100 });
          const named = new Set(trace.steps.flatMap(({ leader }) => leader ?? []));
          expect([verdict, ...named]).toEqual(['holds', Math.min(...network.nodes)]);
        }),
        SEEDED,
      );
    });

    test('one initiator, d hops before the winner, costs 2n + d', () => {
      fc.assert(
        fc.property(anyNetwork(2), (network) => {
          const { nodes } = network;
          const { messages } = simulate(algorithm, { ...network, start: [nodes[0]] });
          expect(messages.total).toBe(2 * nodes.length + nodes.indexOf(Math.min(...nodes)));
        }),
        SEEDED,
      );
    });

    test.each(upTo(8))('nothing circles for ever when the winner crashes at %i', (at) => {
      const schedule = [{ kind: 'crash', node: 1, at } as const];
      expect(simulate(algorithm, { nodes: 4, delay: 1, schedule }).ending).toBe('quiet');
    });
  },
);

describe('where the three differ', () => {
  test.each([
    ['chang-roberts', changRoberts, [], []],
    ['flag on initiate', changRobertsFlagOnInitiate, [], election(2)],
    ['plain', changRobertsPlain, election(2), election(2)],
  ])('%s: what an initiator and a forwarder still send', (_, algorithm, initiator, forwarder) => {
    const reactions = (type: string, fields = {}) => {
      const [first, second] = [p2Of(algorithm), p2Of(algorithm)];
      for (const p2 of [first, second]) p2.give(type, fields);
      return [first.give('ELECTION', { from: 3, id: 3 }), second.give('elect')];
    };
    expect(reactions('elect')).toEqual([initiator, initiator]);
    expect(reactions('ELECTION', { from: 3, id: 1 })).toEqual([forwarder, forwarder]);
  });

  test('when all start, the plain form costs (5n²−n)/2 on every ring', () => {
    fc.assert(
      fc.property(anyNetwork(2), (network) => {
        const n = network.nodes.length;
        expect(simulate(changRobertsPlain, network).messages.total).toBe((5 * n * n - n) / 2);
      }),
      SEEDED,
    );
  });

  test.each([changRoberts, changRobertsFlagOnInitiate])(
    '$name: late starts cost 38',
    (algorithm) => {
      const script = upTo(4).map((node) => ({ node, event: 'elect', at: 100 * node }));
      expect(simulate(algorithm, { nodes: 4, delay: 1, script }).messages.total).toBe(38);
    },
  );
});
