import fc from 'fast-check';
import { simulate } from 'quorate';
import { ringElection } from 'quorate/machines';
import { bare } from './bare.js';
import { anyElection, anyNetwork, SEEDED, upTo } from './rings.js';

const processOf = (id: number, more = {}) => bare(ringElection, id, [2, 4, 1, 3], more);

describe('the rules of the ring election', () => {
  test('an initiator sends a list of its own id to its successor', () => {
    const p4 = processOf(4);
    expect(p4.give('elect')).toEqual([{ type: 'ELECTION', members: [4], to: 1 }]);
    expect(p4.state).toBe('electing');
  });

  test('a process that is not on the list adds itself', () => {
    const sent = processOf(3).give('ELECTION', { from: 1, members: [4, 1] });
    expect(sent).toEqual([{ type: 'ELECTION', members: [4, 1, 3], to: 2 }]);
  });

  test('any process that is on the list announces the highest id', () => {
    const sent = processOf(1).give('ELECTION', { from: 4, members: [2, 4, 1, 3] });
    expect(sent).toEqual([{ type: 'COORDINATOR', leader: 4, informed: [], to: 1 }]);
  });

  test('an announcement is recorded and passed on, and removed where it has been', () => {
    const p1 = processOf(1);
    expect(p1.give('COORDINATOR', { from: 4, leader: 4, informed: [4] })).toEqual([
      { type: 'COORDINATOR', leader: 4, informed: [4, 1], to: 3 },
    ]);
    expect([p1.state, p1.context.leader]).toEqual(['follower', 4]);
    expect(p1.give('COORDINATOR', { from: 4, leader: 4, informed: [2, 1, 4] })).toEqual([]);
  });

  test('suspected successors are skipped until they are trusted again', () => {
    const p4 = processOf(4);
    p4.give('suspect', { id: 1 });
    p4.give('suspect', { id: 3 });
    expect(p4.give('elect')).toMatchObject([{ to: 2 }]);
    expect(p4.give('trust', { id: 1 })).toEqual([{ type: 'ELECTION', members: [4], to: 1 }]);
    expect(p4.give('trust', { id: 3 })).toEqual([]);
  });

  test('a winner that is known to have crashed is not announced', () => {
    const p1 = processOf(1);
    p1.give('suspect', { id: 4 });
    const sent = p1.give('COORDINATOR', { from: 2, leader: 4, informed: [2] });
    expect(sent).toEqual([{ type: 'ELECTION', members: [1], to: 3 }]);
  });

  test('a coordinator steps down for a list with a higher id, and for no other', () => {
    const p3 = processOf(3);
    p3.give('COORDINATOR', { from: 1, leader: 3, informed: [] });
    p3.give('ELECTION', { from: 1, members: [1] });
    expect(p3.state).toBe('coordinator');
    p3.give('ELECTION', { from: 1, members: [4, 1] });
    expect([p3.state, p3.context.leader]).toEqual(['electing', null]);
  });

  test('it starts by itself after a restart, and only then', () => {
    expect(processOf(2).give('ready')).toEqual([]);
    expect(processOf(2, { restarted: true }).give('ready')).toMatchObject([{ members: [2] }]);
  });
});

describe('runs of the ring election', () => {
  test('k initiators among m live processes cost 2km, in any order of delivery', () => {
    fc.assert(
      fc.property(anyElection(2), fc.boolean(), (network, reorder) => {
        const { nodes, start } = network;
        const result = simulate(ringElection, {
          ...network,
          nodes: nodes.toSpliced(1, 0, 100, 101),
          down: [100, 101],
          faults: { reorder },
        });
        expect(result.verdict).toBe('holds');
        expect(result.leaders[nodes[0]]).toBe(Math.max(...nodes));
        expect(result.messages.total).toBe(2 * start.length * nodes.length);
      }),
      SEEDED,
    );
  });

  test('the next highest takes over from a killed coordinator, which returns to lead again', () => {
    fc.assert(
      fc.property(anyNetwork(2), (network) => {
        const [top, next] = network.nodes.toSorted((a, b) => b - a);
        const crash = { kind: 'crash', node: top, at: 1000 } as const;
        const recover = { kind: 'recover', node: top, at: 2000 } as const;
        expect(simulate(ringElection, { ...network, schedule: [crash] }).leaders[next]).toBe(next);
        const result = simulate(ringElection, { ...network, schedule: [crash, recover] });
        expect([result.verdict, result.leaders[next]]).toEqual(['holds', top]);
      }),
      SEEDED,
    );
  });

  test.each(upTo(10))('nothing circles for ever when the top candidate crashes at %i', (at) => {
    const schedule = [{ kind: 'crash', node: 5, at } as const];
    const result = simulate(ringElection, { nodes: 5, start: [5], delay: 1, schedule });
    expect(result.ending).toBe('quiet');
    // At 4 and 5 the list is on its way to P5 and is lost with it, which stalls the election.
    const leader = at === 4 || at === 5 ? null : 4;
    expect(result.leaders).toEqual({ 1: leader, 2: leader, 3: leader, 4: leader });
  });

  test('a ring of one elects itself without a message', () => {
    const { leaders, messages } = simulate(ringElection, { nodes: [7] });
    expect([leaders, messages.total]).toEqual([{ 7: 7 }, 0]);
  });
});
