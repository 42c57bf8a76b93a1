/** The machines of examples/xstate, as their authors would write them. */
import { readdirSync } from 'node:fs';
import { check, fromMachine, simulate, sweep } from 'quorate';
import { checkout } from '../../examples/xstate/checkout.js';
import { search } from '../../examples/xstate/debounced-search.js';
import { fetchWithRetry } from '../../examples/xstate/fetch-with-retry.js';
import { connection } from '../../examples/xstate/reconnecting-socket.js';
import { saga } from '../../examples/xstate/saga.js';
import { session } from '../../examples/xstate/session.js';
import { uploads } from '../../examples/xstate/spawned-items.js';
import { wizard } from '../../examples/xstate/wizard.js';
import { quorate } from '../cli/quorate.js';

const undeclared = [fetchWithRetry, wizard, uploads, saga, connection, checkout].map((machine) =>
  fromMachine(machine),
);
const declared = [
  fromMachine(search, {
    events: [{ type: 'TYPE', text: 'a' }, { type: 'TYPE', text: 'b' }, { type: 'CLEAR' }],
  }),
  fromMachine(session, { outcomes: { getToken: { done: [{ token: 't' }], error: ['denied'] } } }),
];

test.each([...undeclared, ...declared])(
  '$name holds, and all of it is reached',
  async (algorithm) => {
    const { verdict, unreached } = await check(algorithm);
    expect([verdict, unreached]).toEqual(['holds', { states: [], transitions: [] }]);
    expect(simulate(algorithm).verdict).toBe('holds');
    expect((await sweep(algorithm, { runs: 30 })).verdict).toBe('holds');
  },
);

test.each([
  [search, "{ type: 'TYPE', text: … }"],
  [session, 'fromMachine(machine, { outcomes: { getToken: { done: […] } } })'],
])('without its types, $id is told what to declare', async (machine, advice) => {
  await expect(check(machine)).rejects.toThrow(advice);
});

test.each(readdirSync('examples/xstate'))('quorate chart draws %s', (file) => {
  const { status, stdout } = quorate(`chart examples/xstate/${file}`);
  expect([status, stdout]).toEqual([0, expect.stringContaining('stateDiagram')]);
});

test('a property reads the children', async () => {
  const sending = ({ context }) =>
    context.items.filter((item) => item.getSnapshot().value === 'sending');
  const properties = [
    { name: 'two-at-a-time', always: ({ processes }) => sending(processes[0]).length <= 2 },
  ];
  const { trace } = await check(fromMachine(uploads, { properties }));
  expect(trace.steps.map(({ event }) => event.type)).toEqual(['ADD', 'ADD', 'ADD']);
});

test('the saga ends, unless the hotel can refuse to cancel for ever', async () => {
  const properties = [
    { name: 'ends', eventually: ({ processes }) => processes[0].status === 'done' },
  ];
  const { violation } = await check(fromMachine(saga, { properties }));
  expect(violation).toMatchObject({ property: 'ends', cycleStart: expect.any(Number) });
  const outcomes = { cancelHotel: { done: [null], error: [] } };
  expect((await check(fromMachine(saga, { properties, outcomes }))).verdict).toBe('holds');
});
