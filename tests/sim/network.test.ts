import fc from 'fast-check';
import { createSystem, protocol, simulate, type Scenario, type Step } from 'quorate';
import { bully, ricartAgrawala } from 'quorate/machines';
import { plainToy, toy } from '../core/toy.js';

/** Each `go` broadcasts the next number, and everyone logs what it hears. */
const counter = toy(
  protocol<{
    messages: { type: 'N'; n: number };
    context: { sent: number; heard: Record<number, number[]> };
    events: { type: 'go' };
  }>()
    .define({
      actions: { tell: ({ context, broadcast }) => broadcast({ type: 'N', n: ++context.sent }) },
    })
    .upon('N', {
      actions: { log: ({ context, event }) => (context.heard[event.from] ??= []).push(event.n) },
    })
    .createMachine({
      id: 'counter',
      context: () => ({ sent: 0, heard: {} }),
      on: { go: { actions: 'tell' }, N: { actions: 'log' } },
    }),
);

/** What each process has heard from each other one. */
function heard(scenario: Scenario) {
  const system = createSystem(counter, { delay: 1, ...scenario });
  system.run();
  return system.world().processes.map(({ context }) => context.heard as Record<number, number[]>);
}
const kinds = (steps: Step[]) => steps.map(({ kind }) => kind);

describe('channels', () => {
  test('keep order and deliver within the delay, whatever the seed', () => {
    const scenarios = fc.record({
      seed: fc.nat(),
      think: fc.nat(4),
      min: fc.integer({ min: 1, max: 5 }),
    });
    const property = fc.property(scenarios, ({ seed, think, min }) => {
      const scenario = { requests: 5, seed, think, delay: { min, max: min + 20 } };
      for (const log of heard(scenario))
        expect(Object.values(log)).toEqual(Array(2).fill([1, 2, 3, 4, 5]));
      const { steps } = simulate(counter, scenario).trace;
      const sentAt = new Map(
        steps.flatMap(({ sent = [], time }) => sent.map(({ id }) => [id, time])),
      );
      const delays = steps.flatMap((step) =>
        step.kind === 'deliver' ? step.time - sentAt.get(step.id)! : [],
      );
      expect(Math.min(...delays)).toBeGreaterThanOrEqual(min);
      expect(Math.max(...delays)).toBeLessThanOrEqual(min + 20);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('give up order under `reorder`, and lose nothing', () => {
    const log = heard({
      requests: [9, 0],
      delay: { min: 1, max: 50 },
      faults: { reorder: true },
    })[1][1];
    expect(log).not.toEqual(log.toSorted());
    expect(log.toSorted()).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  test('carry one message at a time under `serial`', () => {
    const { entryDelay } = simulate(ricartAgrawala, {
      nodes: 5,
      start: [2],
      delay: 1,
      serial: true,
    });
    expect(entryDelay!.max).toBe(8);
  });
});

describe('scheduled faults', () => {
  const twice = { requests: [2, 0], think: 10 };

  test('a message outlives the crash of its sender', () => {
    expect(heard({ ...twice, delay: 5, schedule: [{ kind: 'crash', node: 1, at: 1 }] })).toEqual([
      { 1: [1] },
    ]);
  });

  test('a recovered process has lost its state and its messages', () => {
    const schedule = [
      { kind: 'crash', node: 2, at: 2 },
      { kind: 'recover', node: 2, at: 15 },
    ] as const;
    expect(heard({ requests: [3, 0], think: 10, schedule })[1]).toEqual({ 1: [3] });
  });

  test('a paused process gets its messages, in order, when it resumes', () => {
    const schedule = [
      { kind: 'pause', node: 2, at: 0 },
      { kind: 'resume', node: 2, at: 50 },
    ] as const;
    const { steps } = simulate(counter, { ...twice, schedule }).trace;
    expect(steps.filter(({ kind }) => kind === 'deliver')).toMatchObject([
      { id: 1, time: 50 },
      { id: 2, time: 50 },
    ]);
  });

  test.each([
    [false, [{ 2: [2] }, { 1: [2] }]],
    [true, [{ 2: [1, 2] }, { 1: [2] }]],
  ])('a partition (one-way: %s) loses messages until it heals', (oneWay, logs) => {
    const schedule = [
      { kind: 'partition' as const, nodes: [1], oneWay, at: 0 },
      { kind: 'heal' as const, at: 5 },
    ];
    expect(heard({ requests: [2, 2], think: 10, schedule })).toEqual(logs);
  });

  test.each([
    ['loss', [1]],
    ['duplicate', [1, 2, 2]],
  ] as const)('a %s strikes the first match from its time on', (kind, log) => {
    expect(heard({ ...twice, schedule: [{ kind, from: 1, at: 5 }] })[1][1]).toEqual(log);
  });
});

test('drawn faults spend exactly their budgets', () => {
  for (let seed = 0; seed < 20; seed++) {
    const faults = { crash: 1, recover: 1, pause: 1, partition: 1, heal: 1, restart: 1 };
    const { steps } = simulate(counter, { nodes: 4, requests: 6, think: 20, seed, faults }).trace;
    const struck = kinds(steps).filter((kind) => kind in faults || kind === 'resume');
    expect(struck.sort()).toEqual([...Object.keys(faults), 'resume'].sort());
  }
});

describe('the virtual clock', () => {
  const heart = plainToy({
    initial: 'beating',
    states: { beating: { after: { 100: { target: 'beating', reenter: true } } } },
  });
  const beats = (scenario: Scenario) =>
    simulate(heart, { nodes: 1, requests: 0, until: { time: 1000 }, ...scenario }).trace.steps;

  test('gives ten beats of 100 in 1,000', () => {
    expect(beats({}).map(({ time }) => time)).toEqual([
      100, 200, 300, 400, 500, 600, 700, 800, 900, 1000,
    ]);
  });

  test('marks a premature timeout', () => {
    const [first, second] = beats({ schedule: [{ kind: 'timeout', at: 30 }] });
    expect([first, second]).toMatchObject([{ time: 30, early: true }, { time: 130 }]);
  });

  test('fires an overdue timer as part of resuming', () => {
    const schedule = [
      { kind: 'pause', node: 1, at: 50 },
      { kind: 'resume', node: 1, at: 950 },
    ] as const;
    expect(beats({ schedule })[2]).toMatchObject({ kind: 'timeout', time: 950, automatic: true });
  });

  test('drifts within its bound', () => {
    const firsts = [1, 2, 3, 4, 5].map((seed) => beats({ drift: 0.1, seed })[0].time);
    expect(new Set(firsts).size).toBe(5);
    expect(firsts.every((time) => time >= 100 / 1.1 && time <= 100 / 0.9)).toBe(true);
  });

  test('stops a run that never goes quiet, with no verdict', () => {
    expect(simulate(heart, { nodes: 1, trace: false })).toMatchObject({
      verdict: 'incomplete',
      ending: 'restless',
    });
  });
});

test('the failure detector starts an election when the coordinator is killed', () => {
  const schedule = [{ kind: 'crash', node: 4, at: 200 }] as const;
  const { leaders, verdict, agreement, trace } = simulate(bully, {
    nodes: 4,
    start: [4],
    schedule,
  });
  expect([verdict, leaders]).toEqual(['holds', { 1: 3, 2: 3, 3: 3 }]);
  expect(agreement!.time).toBeGreaterThan(200);
  const suspicions = trace.steps.filter(
    (step) => step.kind === 'host' && step.event.type === 'suspect',
  );
  expect(suspicions).toMatchObject(
    [1, 2, 3].map((node) => ({ node, time: 210, event: { id: 4 } })),
  );
});
