import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { check, simulate } from 'quorate';
import { bidding, biddingCommitReveal } from 'quorate/machines';
import { bare } from './bare.js';
import { mutant } from './mutants.js';
import { anyElection, anyNetwork, SEEDED, upTo } from './rings.js';

const toOthers = (message: object) => [2, 3].map((to) => ({ ...message, to }));

describe('the rules of bidding', () => {
  test('it draws a bid from 1 to n and tells everyone', () => {
    const p1 = bare(bidding, 1, [1, 2, 3]);
    expect(p1.give('elect')).toEqual([{ type: 'draw', name: 'bid', below: 3 }]);
    expect(p1.give('drawn', { name: 'bid', value: 2 })).toEqual(toOthers({ type: 'BID', bid: 3 }));
  });

  test('a bid makes it join in, a repeated one counts once, and (sum mod n) + 1 wins', () => {
    const p1 = bare(bidding, 1, [1, 2, 3], { bid: 1 });
    expect(p1.give('BID', { from: 2, bid: 1 })).toEqual(toOthers({ type: 'BID', bid: 1 }));
    p1.give('BID', { from: 2, bid: 1 });
    expect(p1.context.leader).toBeNull();
    p1.give('BID', { from: 3, bid: 2 });
    expect([p1.state, p1.context.leader]).toEqual(['follower', 2]);
  });

  test('the late bidder picks any winner that it likes', () => {
    fc.assert(
      fc.property(anyNetwork(), fc.nat(), (network, pick) => {
        const { nodes } = network;
        const cheatFor = nodes[pick % nodes.length];
        const result = simulate(bidding, { ...network, inputs: { [nodes[0]]: { cheatFor } } });
        expect([result.verdict, result.leaders[nodes.at(-1)!]]).toEqual(['holds', cheatFor]);
      }),
      SEEDED,
    );
  });
});

describe('the rules of commit and reveal', () => {
  const hashOf = (text: string) => createHash('sha256').update(text).digest('hex');
  const committed = () => {
    const p1 = bare(biddingCommitReveal, 1, [1, 2, 3], { bid: 1 });
    p1.give('elect');
    return { p1, sent: p1.give('drawn', { name: 'salt', value: 77 }) };
  };

  test('it commits to the SHA-256 of its id, its bid and a salt', () => {
    expect(committed().sent).toEqual(toOthers({ type: 'COMMIT', hash: hashOf('1 1 77') }));
  });

  test('it reveals only when it has every commitment', () => {
    const { p1 } = committed();
    expect(p1.give('COMMIT', { from: 2, hash: 'a' })).toEqual([]);
    expect(p1.give('COMMIT', { from: 2, hash: 'a' })).toEqual([]);
    const sent = p1.give('COMMIT', { from: 3, hash: 'b' });
    expect(sent).toEqual(toOthers({ type: 'REVEAL', bid: 1, salt: 77 }));
  });

  test('a changed bid, a second commitment and a copied one are all refused', () => {
    const { p1 } = committed();
    p1.give('COMMIT', { from: 2, hash: hashOf('2 3 5') });
    p1.give('COMMIT', { from: 2, hash: hashOf('2 1 5') });
    p1.give('COMMIT', { from: 3, hash: hashOf('2 3 5') });
    p1.give('REVEAL', { from: 2, bid: 1, salt: 5 });
    p1.give('REVEAL', { from: 3, bid: 3, salt: 5 });
    expect(p1.context.awaited).toEqual([2, 3]);
    p1.give('REVEAL', { from: 2, bid: 3, salt: 5 });
    expect(p1.context.awaited).toEqual([3]);
  });

  test('the late bidder changes no result: it wins only where it would have anyway', () => {
    for (const seed of upTo(30)) {
      const honest = simulate(biddingCommitReveal, { seed }).leaders[1];
      const cheated = simulate(biddingCommitReveal, { seed, inputs: { 2: { cheatFor: 2 } } });
      expect(cheated.leaders[1]).toBe(honest === 2 ? 2 : null);
    }
  });
});

describe.each([
  { algorithm: bidding, name: bidding.name, rounds: 1 },
  { algorithm: biddingCommitReveal, name: biddingCommitReveal.name, rounds: 2 },
])('$name', ({ algorithm, rounds }) => {
  test('whoever starts, all agree, and a duplicate changes nothing', () => {
    fc.assert(
      fc.property(anyElection(), (network) => {
        const n = network.nodes.length;
        const { verdict, messages } = simulate(algorithm, { ...network, faults: { duplicate: 2 } });
        expect([verdict, messages.total]).toEqual(['holds', rounds * n * (n - 1)]);
      }),
      SEEDED,
    );
  });

  test('anyone can win', () => {
    const winners = upTo(40).map(
      (seed) => simulate(algorithm, { nodes: [9, 4, 6], seed }).leaders[4],
    );
    expect(new Set(winners)).toEqual(new Set([4, 6, 9]));
  });

  test('one missing bid blocks the result', () => {
    expect(simulate(algorithm, { down: [3] }).leaders).toEqual({ 1: null, 2: null });
  });

  test.each([
    [{ bid: 4 }, 'its bid must be a whole number from 1 to 3, not 4'],
    [{ cheatFor: 9 }, 'cheatFor must be the id of a member, such as 2, not 9'],
  ])('the input %j is refused', (input, message) => {
    expect(() => simulate(algorithm, { inputs: { 2: input } })).toThrow(message);
  });
});

test('a bidder that reveals before all have committed is caught', async () => {
  const hasty = mutant(biddingCommitReveal, { guards: { allHaveCommitted: () => true } });
  expect((await check(hasty, { nodes: 2 })).violation?.property).toBe('no-early-reveal');
});
