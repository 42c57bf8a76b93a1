import fc from 'fast-check';
import { createSystem, replay, simulate, type Algorithm, type Scenario } from 'quorate';
import { bully, bullyAlways, bullyTextbook } from 'quorate/machines';
import { bare } from './bare.js';
import { anyElection, anyNetwork, SEEDED, upTo } from './rings.js';

const processOf = (algorithm: Algorithm, id: number, more = {}) =>
  bare(algorithm, id, [1, 2, 3, 4], { maxDelay: 1, ...more });
const to = (type: string, ...ids: number[]) => ids.map((id) => ({ type, to: id }));

describe.each([bully, bullyTextbook, bullyAlways])('$name', (algorithm) => {
  test('to start, it forgets its leader and challenges every higher id', () => {
    const p2 = processOf(algorithm, 2);
    p2.give('COORDINATOR', { from: 4 });
    expect(p2.give('elect')).toEqual(to('ELECTION', 3, 4));
    expect([p2.state, p2.context.leader]).toEqual([{ electing: 'awaitingAnswer' }, null]);
  });

  test('the highest id wins at once', () => {
    const p4 = processOf(algorithm, 4);
    expect(p4.give('elect')).toEqual(to('COORDINATOR', 1, 2, 3));
    expect([p4.state, p4.context.leader]).toEqual(['coordinator', 4]);
  });

  test('a challenge is answered to its sender, and the election is taken over', () => {
    const sent = processOf(algorithm, 3).give('ELECTION', { from: 1 });
    expect(sent).toEqual([...to('OK', 1), ...to('ELECTION', 4)]);
  });

  test('without an answer it wins, but not before a round trip has passed', () => {
    const p3 = processOf(algorithm, 3);
    p3.give('elect');
    expect(p3.wait(2)).toEqual([]);
    expect(p3.wait(1)).toEqual(to('COORDINATOR', 1, 2));
  });

  test('with an answer but no winner, it starts again', () => {
    const p3 = processOf(algorithm, 3);
    p3.give('elect');
    p3.give('OK', { from: 4 });
    expect(p3.wait(5)).toEqual([]);
    expect(p3.wait(1)).toEqual(to('ELECTION', 4));
    expect(p3.state).toEqual({ electing: 'awaitingAnswer' });
  });

  test('an announcement ends its election', () => {
    const p1 = processOf(algorithm, 1);
    p1.give('elect');
    p1.give('COORDINATOR', { from: 3 });
    expect(p1.wait(100)).toEqual([]);
    expect([p1.state, p1.context.leader]).toEqual(['follower', 3]);
  });

  test('it starts when its leader is suspected, and nobody else', () => {
    const p2 = processOf(algorithm, 2);
    p2.give('COORDINATOR', { from: 4 });
    expect(p2.give('suspect', { id: 3 })).toEqual([]);
    expect(p2.give('suspect', { id: 4 })).toEqual(to('ELECTION', 3, 4));
  });

  test('it starts by itself after a restart, and only then', () => {
    expect(processOf(algorithm, 3).give('ready')).toEqual([]);
    expect(processOf(algorithm, 3, { restarted: true }).give('ready')).toEqual(to('ELECTION', 4));
  });

  test('with any ids and delays, the highest live id wins and no timeout is wrong', () => {
    fc.assert(
      fc.property(anyElection(1, 5), fc.boolean(), (network, topIsDown) => {
        const nodes = topIsDown ? [100, ...network.nodes] : network.nodes;
        const result = simulate(algorithm, { ...network, nodes, down: topIsDown ? [100] : [] });
        const winner = Math.max(...network.nodes);
        expect(result.verdict).toBe('holds');
        expect(new Set(Object.values(result.leaders))).toEqual(new Set([winner]));
        const timeouts = result.trace.steps.filter((step) => step.kind === 'timeout');
        expect(timeouts.filter(({ node }) => node !== winner)).toEqual([]);
      }),
      SEEDED,
    );
  });

  test('whenever the coordinator is killed, the next highest takes over', () => {
    fc.assert(
      fc.property(anyNetwork(2, 5), fc.nat(150), (network, at) => {
        const [top, next] = network.nodes.toSorted((a, b) => b - a);
        const result = simulate(algorithm, {
          ...network,
          schedule: [{ kind: 'crash', node: top, at }],
        });
        expect(result.verdict).toBe('holds');
        expect(new Set(Object.values(result.leaders))).toEqual(new Set([next]));
      }),
      SEEDED,
    );
  });
});

describe('where the three differ', () => {
  test.each([
    [bully, to('OK', 1)],
    [bullyTextbook, to('OK', 1)],
    [bullyAlways, [...to('OK', 1), ...to('ELECTION', 4)]],
  ])('a challenge while electing: %#', (algorithm, sent) => {
    const p3 = processOf(algorithm, 3);
    p3.give('elect');
    expect(p3.give('ELECTION', { from: 1 })).toEqual(sent);
  });

  test.each([
    [bully, null],
    [bullyTextbook, 3],
  ])('an announcement from below the leader: %#', (algorithm, leader) => {
    const p1 = processOf(algorithm, 1);
    p1.give('COORDINATOR', { from: 4 });
    p1.give('COORDINATOR', { from: 3 });
    expect(p1.context.leader).toBe(leader);
  });

  test.each([
    [bully, 'holds'],
    [bullyTextbook, 'violated'],
  ])('a partition that heals: %#', (algorithm, verdict) => {
    const result = simulate(algorithm, {
      delay: 1,
      property: 'agreement',
      schedule: [
        { kind: 'partition', nodes: [3], at: 10 },
        { kind: 'heal', at: 30 },
      ],
    });
    expect(result.verdict).toBe(verdict);
  });

  const disagreements = (algorithm: Algorithm, n: number, trouble: Scenario) =>
    upTo(100).filter((seed) => {
      const scenario = { ...trouble, nodes: n, down: [n], seed, property: 'agreement' };
      return simulate(algorithm, { ...scenario, trace: false }).verdict !== 'holds';
    });

  test.each([3, 4, 5])('P%i recovers just as the one below it wins', (n) => {
    const schedule = [{ kind: 'recover', node: n, at: 22 } as const];
    expect(disagreements(bully, n, { schedule })).toEqual([]);
    expect(disagreements(bullyTextbook, n, { schedule })).not.toEqual([]);
  });

  test.each([3, 4, 5])('%i bullies agree after two crashes and three recoveries', (n) => {
    expect(disagreements(bully, n, { faults: { crash: 2, recover: 3 } })).toEqual([]);
  });
});

test('a leader that comes back, announces itself and crashes again at once is not followed', () => {
  const system = createSystem(bully, { nodes: 3, down: [3] });
  system.run();
  system.take({ kind: 'recover', node: 3 });
  system.take({ kind: 'host', node: 3, type: 'ready' });
  system.take({ kind: 'crash', node: 3 });
  expect(system.run().leaders).toEqual({ 1: 2, 2: 2 });
});

test('a crashed sender’s announcement still arrives', () => {
  const schedule = [{ kind: 'crash', node: 3, at: 1 } as const];
  const { trace } = simulate(bully, { start: [3], delay: 5, schedule });
  const first = trace.steps.find(({ kind }) => kind === 'deliver');
  expect(first).toMatchObject({ from: 3, time: 5, leader: 3 });
});

test('a candidate that is saved halfway through its timeout and restored times out once', () => {
  const system = createSystem(bully, { nodes: 3, down: [3], start: [2], delay: 10 });
  for (let nth = 0; nth < 3; nth++) system.step();
  system.take({ kind: 'application', node: 1, type: 'elect' }, 10);
  const restored = replay(bully, JSON.parse(JSON.stringify(system.trace())));
  expect([restored.now, restored.actor(2)!.getSnapshot().hasTag('electing')]).toEqual([10, true]);
  restored.run();
  const timeouts = restored.steps.filter(({ kind }) => kind === 'timeout');
  expect(timeouts).toMatchObject([{ node: 2, time: 21 }]);
});
