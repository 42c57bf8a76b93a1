import { createSystem, measure, moveName, replay, simulate } from 'quorate';
import { writeTrace } from 'quorate/formats';
import { bully, centralized, electedLock, ricartAgrawala, tokenRing } from 'quorate/machines';

describe('choosing the steps', () => {
  test('offers only the head of each channel, and refuses what cannot happen', () => {
    const system = createSystem(ricartAgrawala, { nodes: 2 });
    expect(system.moves().map(moveName)).toEqual(['P1 acquire', 'P2 acquire']);
    system.take(system.moves()[1]);
    system.take({ kind: 'application', node: 1 });
    system.take({ kind: 'deliver', from: 1, node: 2 });
    expect(system.inFlight().map(moveName)).toEqual([
      'deliver REQUEST P2 → P1',
      'deliver OK P2 → P1',
    ]);
    expect(() => system.take({ kind: 'deliver', type: 'OK' })).toThrow(
      '"deliver OK" cannot happen now. Possible: deliver REQUEST P2 → P1.',
    );
    expect(system.run().entries.map(({ node }) => node)).toEqual([1, 2]);
  });

  test('releases a request that was not in the script', () => {
    const system = createSystem(ricartAgrawala, { requests: 0, delay: 1 });
    system.take({ kind: 'application', node: 3, event: { type: 'acquire' } });
    expect(system.run().entries).toEqual([{ node: 3, requestedAt: 0, enteredAt: 2, exitedAt: 12 }]);
  });

  test('plays at a pace, on live actors, until it is told to stop', async () => {
    const system = createSystem(ricartAgrawala, { nodes: 2 });
    const controller = new AbortController();
    const states: unknown[] = [];
    system.actor(1)!.subscribe(({ value }) => {
      states.push(value);
      if (value === 'held') controller.abort();
    });
    expect((await system.play({ stepMs: 1, signal: controller.signal })).verdict).toBe(
      'incomplete',
    );
    expect([...new Set(states)]).toEqual(['wanting', 'held']);
    expect((await system.play({ stepMs: 1 })).verdict).toBe('holds');
  });
});

describe('verdicts', () => {
  test('a stuck run says who waits for what', () => {
    expect(simulate(ricartAgrawala, { start: [1], down: [3] }).violation).toEqual({
      kind: 'liveness',
      property: 'every-request-served',
      explanation: 'P1 is wanting and waits for OK from P3 (crashed).',
    });
  });

  test('a run ends at the step that breaks safety', () => {
    const schedule = [{ kind: 'restart', node: 3, at: 3 }] as const;
    const script = [
      { node: 1, event: 'acquire' },
      { node: 2, event: 'acquire', at: 4 },
    ];
    const { violation, time } = simulate(centralized, { delay: 1, script, schedule });
    expect([violation!.explanation, time]).toEqual(['P1 and P2 are inside together.', 6]);
  });

  test('a token ring stops when its work is done', () => {
    expect(simulate(tokenRing, { requests: 2 })).toMatchObject({
      verdict: 'holds',
      ending: 'settled',
    });
  });
});

describe('metrics', () => {
  test('of a burst are those of the textbook', () => {
    const result = simulate(ricartAgrawala, { nodes: 3, delay: 1, hold: 10 });
    expect(result).toMatchObject({
      messagesPerEntry: 4,
      entryDelay: { min: 2, mean: 13, max: 24 },
      synchronizationDelay: { min: 1, max: 1 },
      responseTime: { min: 12, max: 34 },
      overtaking: { max: 0 },
    });
    expect(result).toMatchObject(measure(result.trace.steps));
  });

  test('count a later request that enters first', () => {
    const script = [
      { node: 4, event: 'acquire' },
      { node: 3, event: 'acquire', at: 1 },
    ];
    const { entries, overtaking } = simulate(tokenRing, { nodes: 4, delay: 1, script });
    expect([entries.map(({ node }) => node), overtaking!.max]).toEqual([[3, 4], 1]);
  });

  test('of an election give its time and messages', () => {
    const { agreement } = simulate(bully, { nodes: 8, down: [8], start: [1], delay: 1 });
    expect(agreement).toEqual({ time: 5, messages: 55 });
  });
});

describe('traces', () => {
  test('differ between seeds', () => {
    const [a, b] = [1, 2].map((seed) => simulate(ricartAgrawala, { seed }).trace.steps);
    expect(a).not.toEqual(b);
  });

  test('are refused by a machine that they no longer fit', () => {
    expect(() => replay(centralized, simulate(ricartAgrawala).trace)).toThrow(
      /no longer fits .* step 1/,
    );
  });

  const saved = (system: ReturnType<typeof createSystem>) => JSON.parse(writeTrace(system.trace()));

  test('restore a candidate halfway through its timeout, which then fires once', () => {
    const system = createSystem(bully, { down: [3], start: [2], delay: 10 });
    while (!system.actor(2)!.getSnapshot().hasTag('electing')) system.step();
    system.take({ kind: 'crash', node: 1 }, 10);
    const restored = replay(bully, saved(system));
    expect(restored.run().leaders).toEqual({ 2: 2 });
    expect(restored.steps.filter(({ kind }) => kind === 'timeout')).toMatchObject([{ time: 21 }]);
  });

  test('restore a process with two deferred requests, and both are answered', () => {
    const system = createSystem(ricartAgrawala, { delay: 1 });
    while (!system.actor(1)!.getSnapshot().hasTag('held')) system.step();
    const restored = replay(ricartAgrawala, saved(system));
    expect(restored.actor(1)!.getSnapshot().context.deferred).toEqual([2, 3]);
    const { sent } = restored.take({ kind: 'application', node: 1, type: 'release' });
    expect(sent).toMatchObject([2, 3].map((to) => ({ to, message: { type: 'OK' } })));
  });
});

test('a run of an endless algorithm serves its requests whichever property is judged', () => {
  for (const algorithm of [tokenRing, electedLock]) {
    const scenario = { nodes: 4, requests: 2, think: 500 };
    const all = simulate(algorithm, scenario);
    const one = simulate(algorithm, { ...scenario, property: 'mutual-exclusion' });
    expect(all.entries).toHaveLength(8);
    expect([one.verdict, one.entries.length]).toEqual(['holds', 8]);
  }
});
