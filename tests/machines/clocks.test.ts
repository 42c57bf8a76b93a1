import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import {
  compareStamped,
  createSystem,
  vectorCompare,
  type Algorithm,
  type Scenario,
  type Step,
} from 'quorate';
import { readScenario } from 'quorate/formats';
import { causalBroadcast, lamportClock, vectorClock } from 'quorate/machines';
import { bare } from './bare.js';
import { reference } from './reference.js';
import { anyNetwork, SEEDED } from './rings.js';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');

/** Every event of a run, with the context after it and the set of events that happened before it. */
function eventsOf(algorithm: Algorithm, scenario: Scenario) {
  const system = createSystem(algorithm, scenario);
  const events = [];
  const pastOfProcess = new Map<number, number[]>();
  const pastOfMessage = new Map<number, number[]>();
  for (let step: Step | undefined; (step = system.step());) {
    if (step.kind === 'duplicate') pastOfMessage.set(step.copy!, pastOfMessage.get(step.id)!);
    if (step.kind !== 'application' && step.kind !== 'deliver') continue;
    const heard = step.kind === 'deliver' ? pastOfMessage.get(step.id)! : [];
    const past = new Set([...(pastOfProcess.get(step.node) ?? []), ...heard]);
    pastOfProcess.set(step.node, [...past, events.length]);
    for (const { id } of step.sent ?? []) pastOfMessage.set(id, [...past, events.length]);
    events.push({ step, past, context: system.actor(step.node)!.getSnapshot().context });
  }
  expect(system.result().verdict).toBe('holds');
  return events;
}

const BUSY = { requests: 4, jitter: 20, faults: { reorder: true, duplicate: 1 } };

describe('lamport-clock', () => {
  test('a local event and a send each add one, and the message carries the result', () => {
    const p1 = bare(lamportClock, 1, [1, 2]);
    p1.give('local');
    expect(p1.give('send', { to: 2 })).toEqual([{ type: 'MESSAGE', stamp: 2, to: 2 }]);
  });

  test.each([
    [5, 6],
    [2, 3],
    [1, 3],
  ])('at 2, a receipt stamped %i moves the clock to %i', (stamp, clock) => {
    const p1 = bare(lamportClock, 1, [1, 2]);
    p1.give('local');
    p1.give('local');
    p1.give('MESSAGE', { from: 2, stamp });
    expect(p1.context.clock).toBe(clock);
  });

  test('what happened before has a smaller timestamp, but not conversely', () => {
    let converseFailed = false;
    fc.assert(
      fc.property(anyNetwork(1, 5), (network) => {
        const events = eventsOf(lamportClock, { ...network, ...BUSY });
        for (const { past, context } of events) {
          const smaller = events.flatMap((other, a) =>
            other.context.clock < context.clock ? a : [],
          );
          expect(smaller).toEqual(expect.arrayContaining([...past]));
          converseFailed ||= smaller.length > past.size;
        }
      }),
      SEEDED,
    );
    expect(converseFailed).toBe(true);
  });
});

describe('vector-clock', () => {
  test('a receipt takes the maximum, and adds one to the receiver’s own counter', () => {
    const p5 = bare(vectorClock, 5, [9, 5, 2]);
    expect(p5.give('send', { to: 2 })).toEqual([{ type: 'MESSAGE', stamp: [0, 1, 0], to: 2 }]);
    p5.give('MESSAGE', { from: 9, stamp: [3, 0, 1] });
    expect(p5.context.clock).toEqual([3, 2, 1]);
  });

  test('one timestamp is before another exactly when its event happened before', () => {
    fc.assert(
      fc.property(anyNetwork(1, 5), (network) => {
        const events = eventsOf(vectorClock, { ...network, ...BUSY });
        for (const { past, context } of events) {
          const before = events.flatMap((other, a) =>
            vectorCompare(other.context.clock, context.clock) === 'before' ? a : [],
          );
          expect(before).toEqual([...past].sort((a, b) => a - b));
        }
      }),
      SEEDED,
    );
  });
});

describe('the worked diagram', () => {
  const { scenario } = readScenario(
    read('../../scenarios/clock-diagram.yaml'),
    'clock-diagram.yaml',
  );
  const worked: {
    events: { name: string; process: number; lamport: number; vector: number[] }[];
    totalOrder: string;
    concurrent: string[];
  } = reference.facts.find(
    (fact: Record<string, string>) => fact.algorithm === 'clocks' && fact.scenario === 'diagram',
  );
  const inOrder = worked.events.toSorted((a, b) => a.process - b.process);
  const clocksOf = (algorithm: Algorithm) =>
    eventsOf(algorithm, scenario)
      .toSorted((a, b) => a.step.node - b.step.node)
      .map(({ step, context }, index) => ({
        name: inOrder[index].name,
        id: step.node,
        stamp: context.clock,
      }));

  test('its Lamport timestamps and total order', () => {
    const events = clocksOf(lamportClock);
    expect(events.map(({ stamp }) => stamp)).toEqual(inOrder.map(({ lamport }) => lamport));
    const names = events.sort(compareStamped).map(({ name }) => name);
    expect(names.join('')).toBe(worked.totalOrder);
  });

  test('its vectors and concurrent pairs', () => {
    const events = clocksOf(vectorClock);
    expect(events.map(({ stamp }) => stamp)).toEqual(inOrder.map(({ vector }) => vector));
    const concurrent = events.flatMap((a) =>
      events
        .filter((b) => a.name < b.name && vectorCompare(a.stamp, b.stamp) === 'concurrent')
        .map((b) => a.name + b.name),
    );
    expect(concurrent.sort()).toEqual(worked.concurrent);
  });
});

describe('causal-broadcast', () => {
  const data = (sender: number, stamp: number[], payload: string) => ({ sender, stamp, payload });
  const payloads = ({ context }: ReturnType<typeof bare>) =>
    context.delivered.map(({ payload }: { payload: string }) => payload);

  test('a broadcast is counted, delivered at home and sent to the n−1 others', () => {
    const p1 = bare(causalBroadcast, 1, [1, 2, 3]);
    expect(p1.give('broadcast', { payload: 'hello' })).toEqual(
      [2, 3].map((to) => ({ type: 'DATA', ...data(0, [1, 0, 0], 'hello'), to })),
    );
    expect(payloads(p1)).toEqual(['hello']);
  });

  test('an answer and a second message are held until the question has come', () => {
    const p3 = bare(causalBroadcast, 3, [1, 2, 3]);
    p3.give('DATA', { from: 1, ...data(0, [2, 1, 0], 'thanks') });
    p3.give('DATA', { from: 2, ...data(1, [1, 1, 0], 'answer') });
    expect([p3.state, payloads(p3)]).toEqual(['holding', []]);
    p3.give('DATA', { from: 1, ...data(0, [1, 0, 0], 'question') });
    expect([p3.state, payloads(p3)]).toEqual(['upToDate', ['question', 'answer', 'thanks']]);
  });

  test('a repeat is discarded, whether the first is delivered or held', () => {
    const p3 = bare(causalBroadcast, 3, [1, 2, 3]);
    for (const stamp of [1, 1, 3, 3]) p3.give('DATA', { from: 1, ...data(0, [stamp, 0, 0], '') });
    expect([p3.context.vector, p3.context.held.length]).toEqual([[1, 0, 0], 1]);
  });

  test('everyone delivers every broadcast once, after all that its sender had delivered', () => {
    fc.assert(
      fc.property(anyNetwork(1, 5), (network) => {
        const script = network.nodes.flatMap((node) =>
          [1, 2, 3].map((nth) => ({
            node,
            event: { type: 'broadcast', payload: `${node}.${nth}` },
          })),
        );
        const logs = new Map(network.nodes.map((node) => [node, [] as string[]]));
        const causes = new Map<string, string[]>();
        const scenario = { ...network, ...BUSY, requests: 0, script };
        for (const { step, context } of eventsOf(causalBroadcast, scenario)) {
          const log = logs.get(step.node)!;
          for (const { payload } of context.delivered) {
            if (step.kind === 'application') causes.set(payload, [...log]);
            expect(log).toEqual(expect.arrayContaining(causes.get(payload)!));
            log.push(payload);
          }
        }
        for (const log of logs.values()) expect(log.sort()).toEqual([...causes.keys()].sort());
      }),
      SEEDED,
    );
  });

  test('one loss blocks all that depends on it', () => {
    const schedule = [{ kind: 'loss', from: 1, node: 3, at: 0 } as const];
    const { violation } = createSystem(causalBroadcast, { requests: [2, 0, 0], schedule }).run();
    expect(violation?.explanation).toContain('P3 has delivered (0, 0, 0) and holds 1 back.');
  });
});
