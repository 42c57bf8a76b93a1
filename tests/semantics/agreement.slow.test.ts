/** The simulator, the checker and a deployed node give a chart the meaning that XState gives it. */
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { check, simulate } from 'quorate';
import { assign, cancel, createMachine, emit, log, raise } from 'xstate';
import { bare, checked, deployed, simulated, type Case } from './hosts.js';
import { charts, machineOf } from './random-charts.js';

// XState warns of a timer that reaches a machine in its final state.
beforeAll(() => void jest.spyOn(console, 'warn').mockImplementation(() => {}));

async function expectAgreement(one: Case) {
  const { log, hadChoice } = bare(one);
  expect({ simulated: simulated(one), deployed: await deployed(one) }).toEqual({
    simulated: log,
    deployed: log,
  });
  if (hadChoice || one.pause) expect(await checked(one)).toContain(log);
  else expect(await checked(one)).toEqual([log]);
  return log;
}

const note = assign({ log: ({ context, event }) => `${context.log}${event.name ?? event.type} ` });
const draw = (name) => emit({ type: 'draw', name, below: 1 });
const later = (type, delay, id) => raise({ type }, { delay, id });

/** Notes every event that it is given, and then does what is listed for it. */
const noting = (actions, more = {}) =>
  createMachine({
    context: { log: '' },
    on: Object.fromEntries(
      ['ready', 'suspect', 'drawn', 't', 'u'].map((type) => [
        type,
        actions[type]?.[0]?.guard ? actions[type] : { actions: [note, ...(actions[type] ?? [])] },
      ]),
    ),
    ...more,
  });

test.each<[string, Case, string]>([
  [
    'draws are answered in the order in which they were made',
    {
      machine: noting({
        ready: [draw('a'), draw('b')],
        drawn: [
          { guard: ({ event }) => event.name === 'a', actions: [note, draw('c')] },
          { actions: note },
        ],
      }),
    },
    'ready a b c ',
  ],
  [
    'a process hears who is down before it is ready',
    { machine: noting({}), peerIsDown: true },
    'suspect ready ',
  ],
  [
    'overdue timers fire in the order in which they fell due',
    { machine: noting({ ready: [later('u', 30), later('t', 10)] }), pause: [1, 50] },
    'ready t u ',
  ],
  [
    'an overdue timer waits for the draw of the one before it',
    { machine: noting({ ready: [later('t', 2), later('u', 3)], t: [draw('a')] }), pause: [1, 50] },
    'ready t a u ',
  ],
  [
    'once one of two timers with an id has fired, neither can be cancelled',
    { machine: noting({ ready: [later('t', 2, 'x'), later('u', 9, 'x')], t: [cancel('x')] }) },
    'ready t u ',
  ],
  [
    'cancel stops only the newer of two timers with an id',
    {
      machine: noting({
        ready: [later('t', 2, 'x'), later('u', 9, 'x'), cancel('x'), cancel('x')],
      }),
    },
    'ready t ',
  ],
  [
    'a timer without an id cannot be cancelled by its type',
    { machine: noting({ ready: [later('t', 2), cancel('t')] }) },
    'ready t ',
  ],
  [
    'self.send reaches the machine after the step',
    { machine: noting({ ready: [({ self }) => self.send({ type: 'u' }), raise({ type: 't' })] }) },
    'ready t u ',
  ],
])('%s', async (_, one, expected) => {
  expect(await expectAgreement(one)).toBe(expected);
});

test('a final state stops the timers', async () => {
  const machine = noting(
    { ready: [later('t', 9)] },
    { initial: 'a', states: { a: { after: { 2: 'b' } }, b: { type: 'final' } } },
  );
  const { steps } = simulate(
    { name: 'ends', family: { name: 'ends' }, machine },
    { nodes: 1 },
  ).trace;
  expect([steps.at(-1).time, await expectAgreement({ machine })]).toEqual([2, 'ready ']);
});

test('log() prints in a run and on a node, and not in a check', async () => {
  const printed = jest.spyOn(console, 'log').mockImplementation(() => {});
  const algorithm = {
    name: 'logs',
    family: { name: 'logs' },
    machine: noting({ ready: [log('hello', 'label')] }),
  };
  await check(algorithm, { nodes: 1 });
  simulate(algorithm, { nodes: 1 });
  await deployed(algorithm);
  expect(printed.mock.calls).toEqual([
    ['label', 'hello'],
    ['label', 'hello'],
  ]);
  printed.mockRestore();
});

test('all four agree on generated charts', async () => {
  const logs: string[] = [];
  const cases = fc.record({
    chart: charts,
    peerIsDown: fc.boolean(),
    pause: fc.constantFrom(undefined, undefined, [1, 4], [2, 9]),
  });
  await fc.assert(
    fc.asyncProperty(
      cases,
      async ({ chart, ...rest }) =>
        void logs.push(await expectAgreement({ machine: machineOf(chart), ...rest })),
    ),
    { seed: Number(process.env.SEED ?? 10), numRuns: Number(process.env.RUNS ?? 200) },
  );
  for (const word of [':a', ':after', ':suspect', 'inner:', 'away:', 'side:']) {
    expect(logs.filter((each) => each.includes(word)).length).toBeGreaterThan(3);
  }
}, 240_000);
