import { inspect } from 'node:util';
import fc from 'fast-check';
import { assign, emit, enqueueActions } from 'xstate';
import { check, moveName, replay, type Algorithm, type Property } from 'quorate';
import {
  bully,
  changRoberts,
  kState,
  lamport,
  maekawa,
  ricartAgrawala,
  tokenRing,
  tokenRingAcks,
} from 'quorate/machines';
import twin from '../../bench/models/ricart-agrawala.js';
import { plainToy, send } from '../core/toy.js';

const counting = (step: (n: number) => unknown) =>
  assign(({ context }) => ({ n: step(context.n) }));

const hit = emit(({ context }) => ({
  type: 'send',
  to: 3 - context.id,
  message: { type: 'BALL' },
}));

/** With an invariant that looks at the messages, a search must visit every one. */
const watched = (algorithm: Algorithm): Algorithm => ({
  ...algorithm,
  properties: [{ name: 'watched', always: ({ messages }) => messages.length >= 0 }],
});

/** Two processes hit a ball back and forth, and do something to `n` at each hit. */
function rally(onBall: unknown, more = {}) {
  const context = ({ input }: { input: { id: number } }) => ({ id: input.id, n: 0 });
  return plainToy(
    { context, on: { go: { actions: hit }, BALL: { actions: [onBall, hit] } } },
    more,
  );
}
const serve = { requests: [1, 0] };

describe('states', () => {
  test.each([
    [3, 1, 2_049],
    [3, 2, 25_674],
    [3, 3, 122_015],
    [4, 1, 1_402_298],
  ])(
    "of the twin at %i × %i equal Spin's",
    async (nodes, requests, states) => {
      const result = await check(twin as never, { nodes, requests, reduction: false });
      expect([result.verdict, result.states]).toEqual(['holds', states]);
    },
    120_000,
  );

  test('between silent deliveries are left out, unless an invariant can see them', async () => {
    const scenario = { nodes: 3, requests: 2 };
    expect((await check(twin as never, scenario)).states).toBeLessThan(25_674 / 3);
    expect((await check(watched(twin as never), scenario)).states).toBe(25_674);
  });

  test('are all found when there are more actions than bits in a sleep set', async () => {
    const scenario = { nodes: 32, start: [1, 17], safety: true };
    const [on, off] = await Promise.all(
      [true, false].map((reduction) => check(watched(changRoberts), { ...scenario, reduction })),
    );
    expect(on.states).toBe(off.states);
    expect(on.transitions).toBeLessThan(off.transitions);
    const wide = { requests: [1, 0, 0, 0, 0, 0, 1] };
    const counts = [true, false].map((reduction) =>
      check(watched(ricartAgrawala), { ...wide, reduction }),
    );
    expect((await counts[0]).states).toBe((await counts[1]).states);
  });

  test('are searched one by one if a long channel would make a macro-step too long', async () => {
    const flood = Array.from({ length: 300 }, () => send(2, 'DROP'));
    const algorithm = plainToy({ on: { go: { actions: flood }, DROP: {} } });
    const result = await check(algorithm, { ...serve, reduction: ['macro-steps'] });
    expect(result).toMatchObject({ verdict: 'holds', states: 302 });
  });

  test('are searched again if a timer turns up late', async () => {
    const algorithm = plainToy({
      context: ({ input }) => ({ id: input.id, n: 0 }),
      initial: 'counting',
      states: {
        counting: {
          on: { go: { actions: send(2, 'BALL') } },
          always: { guard: ({ context }) => context.n === 1_500, target: 'waiting' },
        },
        waiting: { after: { 3: 'done' } },
        done: { tags: 'done' },
      },
      on: {
        BALL: { guard: ({ context }) => context.n < 1_500, actions: [counting((n) => n + 1), hit] },
      },
    });
    const done = { name: 'done', eventually: { atLeast: 2, of: ({ tags }) => tags.has('done') } };
    expect((await check({ ...algorithm, properties: [done] }, serve)).verdict).toBe('holds');
  });

  test('stay distinct when a process has more than 65,536 of its own', async () => {
    const { states, verdict } = await check(rally(counting((n) => (n + 1) % 70_000)), serve);
    expect([verdict, states]).toEqual(['holds', 140_001]);
  });

  test('include history', async () => {
    const inner = { a: { on: { go: 'b' } }, b: {}, last: { type: 'history' } };
    const algorithm = plainToy({
      initial: 'inside',
      states: {
        inside: { initial: 'a', states: inner, on: { OUT: 'outside' } },
        outside: { on: { IN: 'inside.last' } },
      },
      on: {
        ready: {
          guard: ({ context }) => context.id === 2,
          actions: [send(1, 'OUT'), send(1, 'IN')],
        },
      },
    });
    const ends = new Set<string>();
    const note: Property = {
      name: 'note',
      eventually: ({ processes }) => Boolean(ends.add(JSON.stringify(processes[0].state))),
    };
    await check({ ...algorithm, properties: [note] }, serve);
    expect([...ends].sort()).toEqual(['{"inside":"a"}', '{"inside":"b"}']);
  });
});

describe('a counterexample', () => {
  test.each([
    ['timed', bully, 'one-leader'],
    ['untimed', ricartAgrawala, 'mutual-exclusion'],
  ])(
    'that needs a crash and a recovery is found in a large %s system',
    async (_, algorithm, property) => {
      const stop = new AbortController();
      const { violation, trace } = await check(algorithm, {
        nodes: 4,
        faults: { crash: 1, recover: 1 },
        signal: stop.signal,
        onViolation: ({ kind }) => kind === 'safety' && stop.abort(),
      });
      expect(violation?.property).toBe(property);
      expect(replay(algorithm, trace!).result().verdict).toBe('violated');
    },
  );

  test('is a shortest one, and an ordinary trace', async () => {
    const { violation, trace } = await check(lamport, { nodes: 2, faults: { reorder: true } });
    expect(violation!.steps.map(moveName)).toEqual([
      'P1 acquire',
      'P2 acquire',
      'deliver REQUEST P2 → P1',
      'deliver REPLY P1 → P2',
    ]);
    expect(replay(lamport, JSON.parse(JSON.stringify(trace))).result().verdict).toBe('violated');
  });

  test('to safety comes before a nearer deadlock', async () => {
    const { violation } = await check(ricartAgrawala, { requests: [2, 2], faults: { restart: 1 } });
    expect([violation!.kind, violation!.steps.length]).toEqual(['safety', 8]);
  });

  test('to liveness is a cycle that really repeats, which --safety leaves out', async () => {
    const options = { faults: { loss: 1 }, property: 'every-request-served' };
    const { trace, violation } = await check(tokenRingAcks, options);
    const worldAt = (steps?: number) => replay(tokenRingAcks, trace!, { steps }).world();
    expect(violation!.cycleStart).toBeLessThan(violation!.steps.length);
    expect(worldAt().processes).toEqual(worldAt(violation!.cycleStart).processes);
    expect(worldAt().messages).toEqual(worldAt(violation!.cycleStart).messages);
    expect((await check(tokenRingAcks, { ...options, safety: true })).verdict).toBe('holds');
  });

  test('takes the branch of a draw that fails', async () => {
    const roll = emit({ type: 'draw', name: 'die', below: 6 });
    const keep = assign(({ event }) => ({ n: event.value }));
    const properties = [
      { name: 'no-four', always: { atMost: 0, of: ({ context }) => context.n === 4 } },
    ];
    const algorithm = plainToy(
      { on: { go: { actions: roll }, drawn: { actions: keep } } },
      { properties },
    );
    const { violation } = await check(algorithm, { nodes: 1 });
    expect(violation!.steps.map(moveName)).toEqual(['P1 go', 'P1 drawn 4']);
  });

  test('shows a value that fails to rise', async () => {
    const properties = [
      { name: 'rises', rising: ({ id, context }) => (id === 2 && context.n) || undefined },
    ];
    const { violation } = await check(
      rally(
        counting((n) => (n % 3) + 1),
        { properties },
      ),
      serve,
    );
    expect(violation!.explanation).toBe('P2 shows 1, although 3 was shown before.');
  });
});

describe('fairness', () => {
  test('a circling token is no violation, though a request may wait through it', async () => {
    expect((await check(tokenRing, { nodes: 4, requests: 2 })).verdict).toBe('holds');
  });

  test('a move that stays possible is made, however long others circle', async () => {
    const done = { name: 'done', eventually: { atLeast: 1, of: ({ context }) => context.n === 1 } };
    const on = {
      go: { actions: [hit, send(3, 'NEWS')] },
      BALL: { actions: hit },
      NEWS: { actions: assign({ n: 1 }) },
    };
    const algorithm = plainToy({ on }, { properties: [done] });
    expect((await check(algorithm, { requests: [1, 0, 0] })).verdict).toBe('holds');
    const { violation } = await check(algorithm, { requests: [1, 0, 0], faults: { loss: 1 } });
    expect(violation!.property).toBe('done');
  });
});

describe('timeouts', () => {
  const scenario = { nodes: 3, down: [3] };

  test.each([1, 2])('are accurate at a longest delay of %i', async (max) => {
    expect((await check(bully, { ...scenario, delay: { min: 1, max } })).verdict).toBe('holds');
  });

  test('come early only within their budget', async () => {
    const { violation } = await check(bully, { ...scenario, faults: { early: 1 } });
    expect(violation!.property).toBe('one-leader');
    expect(violation!.steps.filter((step) => 'early' in step)).toHaveLength(1);
  });
});

test('a system that does nothing does not pass', async () => {
  const { violation } = await check(ricartAgrawala, { requests: 0 });
  expect(violation).toMatchObject({ property: 'someone-enters', steps: [] });
});

test('a hope that is true only between two silent deliveries is found', async () => {
  const on = {
    go: { actions: [send(2, 'BALL'), send(2, 'BALL')] },
    BALL: { actions: counting((n) => n + 1) },
  };
  const half = { name: 'half', sometimes: { atLeast: 1, of: ({ context }) => context.n === 1 } };
  expect(
    (await check(plainToy({ context: { n: 0 }, on }, { properties: [half] }), serve)).verdict,
  ).toBe('holds');
});

test('a scheduled fault is tried at every moment', async () => {
  const schedule = [{ kind: 'crash', node: 2, at: 1_000 }] as const;
  expect((await check(ricartAgrawala, { nodes: 2, schedule })).violation!.steps).toHaveLength(2);
});

test('the parts of the chart that were never used are listed', async () => {
  expect((await check(ricartAgrawala, { nodes: 2, requests: 2 })).unreached).toEqual({
    states: [],
    transitions: [],
  });
  const { unreached } = await check(ricartAgrawala, { requests: [1, 0], faults: {} });
  expect(unreached.transitions).toEqual([
    'wanting: REQUEST [oursIsEarlier]',
    'wanting: REQUEST',
    'held: REQUEST',
  ]);
  expect((await check(bully, { nodes: 1 })).unreached.states).toContain('electing.awaitingWinner');
});

describe('never a false "holds"', () => {
  const growing = rally(counting((n) => n + 1));

  test.each([
    ['states', { states: 5_000 }],
    ['memory', { memoryMb: 8 }],
    ['time', { seconds: 0.2 }],
  ])('a limit on %s stops the search, and names the growing field', async (reason, limits) => {
    const { verdict, stopped } = await check(growing, { ...serve, limits });
    expect([verdict, stopped!.reason]).toEqual(['incomplete', reason]);
    expect(stopped!.explanation).toMatch(/context\.n of P\d kept growing/);
  });

  test('a growing channel is named', async () => {
    const flood = rally(hit);
    const { stopped } = await check(flood, { ...serve, limits: { states: 5_000 } });
    expect(stopped!.explanation).toMatch(/The channels to P\d kept growing.*BALL/);
  });

  test('an abort stops it', async () => {
    const controller = new AbortController();
    const options = { ...serve, signal: controller.signal, onProgress: () => controller.abort() };
    expect((await check(growing, options)).stopped!.reason).toBe('interrupted');
  });

  test('a declared bound is named, and is no deadlock', async () => {
    const properties = [{ name: 'never', eventually: () => false }];
    const result = await check({ ...growing, properties, bounds: { n: 5 } }, serve);
    expect([result.verdict, result.bounds]).toEqual(['incomplete', { n: 5 }]);
    await expect(check(growing, { ...serve, bounds: { m: 5 } })).rejects.toThrow(
      'Did you mean "n"?',
    );
  });

  test('two contexts are one state exactly if no guard could tell them apart', async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(0, -0, 0.5, 2 ** 32, '0', '', null, 'null', false),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom('a', 'b', '0'), fc.option(tie('value'), { nil: undefined }), {
          noNullPrototype: true,
        }),
      ),
    }));
    const countsEachOnce = async (values: unknown[]) => {
      const machine = plainToy({
        on: {
          go: { actions: emit({ type: 'draw', name: 'which', below: values.length }) },
          drawn: { actions: assign(({ event }) => ({ n: values[event.value] })) },
        },
      });
      const { states } = await check(machine, { nodes: 1, reduction: false });
      expect(states).toBe(2 + new Set(values.map((one) => inspect(one, { depth: 9 }))).size);
    };
    // The last two collide in common string hashes.
    await countsEachOnce([{ a: 1, b: 1 }, { b: 1, a: 1 }, [1], { 0: 1 }, 'Aa', 'BB']);
    await fc.assert(
      fc.asyncProperty(fc.array(value, { minLength: 100, maxLength: 200 }), countsEachOnce),
      { seed: 8, numRuns: 20 },
    );
  });

  let calls = 0;
  test.each([
    [
      'Math.random',
      counting((n) => (n === 40 && Math.random() > 2 ? 0 : (n + 1) % 50)),
      /uses Math.random/,
    ],
    ['Date', counting(() => new Date().getFullYear()), /uses Date/],
    ['a variable outside', counting(() => calls++), /asked twice/],
    ['mutation', enqueueActions(({ context }) => void context.n++), /changes its context in place/],
  ])('a machine with %s is reported', async (_, action, reason) => {
    await expect(check(rally(action), serve)).rejects.toThrow(reason);
  });

  test('a change in place is reported even if a string hash would miss it', async () => {
    const rename = enqueueActions(({ context }) => void (context.name = 'BB'));
    const machine = plainToy({ context: () => ({ name: 'Aa' }), on: { go: { actions: rename } } });
    await expect(check(machine, { nodes: 1 })).rejects.toThrow('changes its context in place');
  });

  test('a machine that throws is reported with the way there', async () => {
    const fragile = counting((n) => {
      if (n === 1) throw new Error('boom');
      return n + 1;
    });
    await expect(check(rally(fragile), serve)).rejects.toThrow(
      /P2 .* on BALL from P1: boom\nThat comes after: P1 go; deliver BALL P1 → P2; deliver BALL P2 → P1\./,
    );
  });
});

test('a finished layer gives its memory back', async () => {
  const options = { nodes: 7, requests: [1, 1, 1, 1, 1, 1, 0], limits: { memoryMb: 120 } };
  const { verdict, states } = await check(maekawa, options);
  expect(verdict).toBe('holds');
  // All these states together would take more.
  expect(states * 32).toBeGreaterThan(120 * 2 ** 20);
});

test('a search that drowns in initial states says so', async () => {
  const { stopped } = await check(kState, { nodes: 6, limits: { memoryMb: 20 } });
  expect(stopped?.explanation).toContain('over 1,000,000 initial states');
});
