import {
  assign,
  createMachine,
  emit,
  enqueueActions,
  forwardTo,
  fromCallback,
  fromEventObservable,
  fromObservable,
  sendParent,
  sendTo,
  setup,
  createActor,
} from 'xstate';
import { check, createSystem, fromMachine, replay, simulate, sweep } from 'quorate';
import { readTrace, writeTrace } from 'quorate/formats';
import { bully, changRoberts } from 'quorate/machines';
import { folderWith, quorate, quorateJson } from '../cli/quorate.js';
import { always, chart, checked, end, load, never } from './machines.js';

describe('with nothing declared, check finds', () => {
  const fails = () => {
    throw new Error('boom');
  };
  const child = chart({ a: { after: { 5: { actions: assign(fails) } } } }, { context: {} });
  // prettier-ignore
  test.each([
    ['an assign that throws', { a: { on: { GO: 'b' } }, b: { on: { GO: { actions: assign(fails) } } } }, 'nothing-throws', /"b" on GO: boom/],
    ['a guard that throws', { a: { on: { GO: { guard: fails, target: 'b' } } }, b: end }, 'nothing-throws', /boom/],
    ['a throw at the start', { a: { entry: assign(fails) } }, 'nothing-throws', /as it started: boom/],
    ['a child that throws', { a: { invoke: { id: 'kid', src: child } } }, 'nothing-throws', /"kid".*boom/],
    ['a send to a child that has gone', { a: { on: { GO: { actions: sendTo('load', { type: 'X' }) } } } }, 'nothing-throws', /Unable to send/],
    ['a rejection that nothing handles', { a: { invoke: { src: 'load', onDone: 'b' } }, b: end }, 'rejections-handled', /load fails in state "a"/],
    ['a guard that never passes', { a: { after: { 9: { guard: () => false, target: 'b' } } }, b: end }, 'no-dead-end', /stuck in "a"/],
  ])('%s', async (_, states, property, explanation) => {
    const algorithm = fromMachine(chart(states, { context: {} }));
    const { violation, trace } = await check(algorithm);
    expect(violation).toMatchObject({ property, explanation: expect.stringMatching(explanation) });
    expect(replay(algorithm, readTrace(writeTrace(trace), 't.json')).result().violation.property).toBe(property);
    expect((await sweep(algorithm, { runs: 50 })).violation.property).toBe(property);
  });

  test('what is never reached, in children too', async () => {
    const kid = createMachine({
      id: 'kid',
      initial: 'on',
      states: { on: { after: { 1: 'on' } }, off: {} },
    });
    const { verdict, unreached } = await checked(chart({ a: { invoke: { src: kid } }, b: {} }));
    expect([verdict, unreached.states]).toEqual(['holds', ['b', 'kid: off']]);
  });
});

describe('no real effect runs', () => {
  const outsider = createActor(
    fromCallback(({ receive }) => receive(never)),
    { id: 'outsider' },
  ).start();
  const kid = createMachine({
    entry: function greet() {
      never();
    },
    invoke: { id: 'ticks', src: fromObservable(never), onError: {} },
  });
  const machine = setup({
    actors: { load, kid, listen: fromCallback(never), feed: fromEventObservable(never) },
    actions: { notify: never },
  }).createMachine({
    invoke: [
      { src: 'load', onError: {} },
      { src: 'kid' },
      { src: 'listen' },
      { src: 'feed', onError: {} },
      { src: 'later', onError: {} },
    ],
    on: {
      GO: {
        actions: [
          'notify',
          'provided later',
          enqueueActions(({ enqueue }) => enqueue(() => never())),
          sendTo(outsider, { type: 'X' }),
        ],
      },
    },
  });
  const leftOut = {
    actions: ['(inline)', 'greet', 'notify', 'provided later'],
    actors: ['feed', 'later', 'listen', 'load', 'outsider', 'ticks'],
    payloads: [],
  };

  test('and each result lists what was left out', async () => {
    const algorithm = fromMachine(machine);
    for (const result of [
      simulate(algorithm),
      await check(algorithm),
      await sweep(algorithm, { runs: 5 }),
    ]) {
      expect(result).toMatchObject({ verdict: 'holds', leftOut });
    }
  });

  test('an action that only sends is run, unless it sends to something that is no actor', () => {
    const actions = [
      ({ context }) => context.socket.send({ type: 'X' }),
      ({ self }) => self.send({ type: never() }),
      ({ self }) => self.send({ type: 'NEXT' }),
    ];
    const machine = chart(
      { a: { on: { go: { actions }, NEXT: 'b' } }, b: end },
      { context: { socket: { send: never } } },
    );
    const system = createSystem({ name: 'm', family: { name: 'm', request: 'go' }, machine });
    system.run();
    expect(system.actor(1).getSnapshot().value).toBe('b');
  });
});

describe('outcomes', () => {
  test('a callback sends its events, and an observable gives its values', async () => {
    const machine = setup({
      actors: { keys: fromCallback(never), level: fromObservable(never) },
    }).createMachine({
      context: { key: '', level: 0 },
      invoke: [
        { src: 'keys' },
        {
          src: 'level',
          onSnapshot: { actions: assign({ level: ({ event }) => event.snapshot.context ?? 0 }) },
        },
      ],
      on: { KEY: { actions: assign({ key: ({ event }) => event.key }) } },
    });
    const outcomes = { keys: { events: [{ type: 'KEY', key: 'q' }] }, level: { events: [1, 2] } };
    const properties = always(({ context }) => context.key !== 'q' || context.level !== 2);
    expect((await checked(machine, { events: [], outcomes, properties })).trace.steps).toHaveLength(
      2,
    );
  });

  test('a declared Error keeps its class, in a context and in a replay', async () => {
    const onError = {
      guard: ({ event }) => event.error instanceof RangeError,
      target: 'b',
      actions: assign({ error: ({ event }) => event.error }),
    };
    const algorithm = fromMachine(
      chart({ a: { invoke: { src: 'load', onError } }, b: end }, { context: {} }),
      {
        outcomes: { load: { error: [new RangeError('far')] } },
        properties: always(({ context }) => context.error?.message !== 'far'),
      },
    );
    const trace = readTrace(writeTrace((await check(algorithm)).trace), 't.json');
    expect(replay(algorithm, trace).result().violation.property).toBe('claim');
  });

  test.each([
    [{ outcomes: { lod: {} } }, /no actor "lod"\. Did you mean "load"/],
    [{ outcomes: { load: { don: [] } } }, /"don"\. Did you mean "done"/],
    [{ outcomes: { load: { done: 7 } } }, /"done".*list/],
    [{ outcomes: { load: { done: () => 7 } } }, /"done" must give a list/],
    [{ events: [{ type: 'OG' }] }, /no event "OG"\. Did you mean "GO"/],
    [{ events: ['GO'] }, /"events".*\{ type/],
    [{ event: [] }, /no option "event"\. Did you mean "events"/],
  ])('%j is refused', async (options, message) => {
    const machine = chart({ a: { invoke: { src: 'load' }, on: { GO: 'a' } } });
    await expect(async () => checked(machine, options)).rejects.toThrow(message);
  });
});

describe('a missing payload is not blamed on the machine', () => {
  const on = (transition) => ({ a: { on: { SET: transition } }, b: end });
  const set = (value) => ({ actions: assign({ value }) });
  // prettier-ignore
  test.each([
    ['in an assign', on(set(({ event }) => event.user.name)), "events: [{ type: 'SET', user: … }]"],
    ['in a later step', { a: { on: { SET: { ...set(({ event }) => event.text), target: 'b' } } }, b: { after: { 1: set(({ context }) => context.value.length) } } }, 'text: …'],
    ['in the input', { a: { entry: assign(({ event }) => event.input.user.name) } }, 'input: { user: … }'],
  ])('%s', async (_, states, advice) => {
    await expect(checked(chart(states, { context: {} }))).rejects.toThrow(advice);
  });

  test('and one that does no harm is listed', async () => {
    const { verdict, leftOut } = await checked(
      chart(on({ ...set(({ event }) => event.text), target: 'b' }), { context: {} }),
    );
    expect([verdict, leftOut.payloads[0].read]).toEqual(['holds', 'SET.text']);
  });
});

test('a real bug is found although a payload is missing elsewhere', async () => {
  const states = {
    a: { on: { GO: { guard: ({ event }) => !event.blocked, target: 'b' } } },
    b: { after: { 1: { actions: assign({ n: ({ context }) => context.list[0].n }) } } },
  };
  const { violation } = await checked(chart(states, { context: { list: [] } }));
  expect(violation.property).toBe('nothing-throws');
});

test('the application may send events straight to a child', async () => {
  const form = createMachine({
    initial: 'open',
    states: { open: { on: { SUBMIT: 'sent' } }, sent: end },
  });
  const machine = setup({ actors: { form } }).createMachine({
    initial: 'a',
    states: { a: { invoke: { src: 'form', onDone: 'b' } }, b: end },
  });
  expect((await checked(machine)).unreached.states).toContain('b');
  expect((await checked(machine, { events: [] })).violation.property).toBe('no-dead-end');
  expect(
    (await checked(machine, { childEvents: { form: [{ type: 'SUBMIT' }] } })).unreached.states,
  ).toEqual([]);
});

test("the names of a protocol's host mean nothing to a plain machine, and its parent is its application", () => {
  const machine = chart({
    a: {
      on: { ready: { target: 'b', actions: [emit({ type: 'send' }), sendParent({ type: 'UP' })] } },
    },
    b: end,
  });
  const { steps } = simulate(fromMachine(machine)).trace;
  expect(steps).toMatchObject([
    { kind: 'application', outputs: [{ type: 'send' }, { type: 'UP' }] },
  ]);
});

test.each([changRoberts, bully])(
  '$name elects the same as a child as it does alone',
  async (election) => {
    const machine = setup({ actors: { election: election.machine } }).createMachine({
      context: ({ input }) => ({ input, leader: null }),
      invoke: {
        id: 'election',
        src: 'election',
        input: ({ context }) => context.input,
        onSnapshot: [true, false].map((leads) => ({
          guard: ({ event }) => event.snapshot.hasTag('coordinator') === leads,
          target: leads ? '.leading' : '.following',
          actions: assign({ leader: ({ event }) => event.snapshot.context.leader }),
        })),
      },
      on: { '*': { actions: forwardTo('election') } },
      initial: 'following',
      states: { following: {}, leading: { tags: 'coordinator' } },
    });
    const parent = {
      name: 'parent',
      family: 'election',
      machine,
      synchronous: election.synchronous,
    };
    const [alone, nested] = [election, parent].map((algorithm) =>
      simulate(algorithm, { nodes: 4, seed: 3 }),
    );
    expect([nested.leaders, nested.messages]).toEqual([alone.leaders, alone.messages]);
    expect((await check(parent, { nodes: 2 })).verdict).toBe('holds');
  },
);

describe('the commands', () => {
  const light = (name) =>
    `export const ${name} = createMachine({ initial: 'on', states: { on: { on: { FLIP: 'off' } }, off: { on: { FLIP: 'on' } } } });\n`;
  const file = (text) => ({
    cwd: folderWith({ 'm.ts': `import { createMachine } from 'xstate';\n${text}` }),
  });

  test.each(['run', 'check', 'sweep'])(
    '%s takes a machine that is exported by name or by default',
    (command) => {
      expect(quorateJson(`${command} m.ts`, file(light('lamp')))).toMatchObject({
        algorithm: 'lamp',
        verdict: 'holds',
      });
      expect(
        quorateJson(`${command} m.ts`, file(`${light('a')}${light('b')}export default b;`)).verdict,
      ).toBe('holds');
    },
  );

  test('--export chooses among several', () => {
    const options = file(light('a') + light('b'));
    expect(quorate('chart m.ts', options).stderr).toContain('--export: a, b.');
    expect(quorateJson('check m.ts --export b', options)).toMatchObject({
      algorithm: 'b',
      states: 2,
    });
  });

  test('chart draws a machine whose guards and delays are provided later', () => {
    const text = `export default createMachine({ after: { later: { guard: 'unknown' } } });`;
    expect(quorate('chart m.ts', file(text)).stdout).toContain('unknown');
    expect(quorate('check m.ts', file(text)).stderr).toContain('"later" is not defined');
  });
});
