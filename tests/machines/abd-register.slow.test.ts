import { check, checkHistory, registerModel, simulate, sweep, type Scenario } from 'quorate';
import { abdNoWriteBack, abdRegister } from 'quorate/machines';
import { mutant, type Mutation } from './mutants.js';
import { play } from './scenarios.js';

const historyOf = ({ trace }: Awaited<ReturnType<typeof play>>) =>
  trace.steps.flatMap((step) => {
    if (!('node' in step)) return [];
    const events = [...(step.kind === 'application' ? [step.event] : []), ...(step.outputs ?? [])];
    return events.map((event) => ({ ...event, node: step.node }));
  });

test.each([1, 3, 6])(
  'an operation takes four delays and four messages for each of %i replicas',
  (replica) => {
    const { answers, responseTime } = simulate(abdRegister, { nodes: { replica }, delay: 1 });
    expect([answers, responseTime?.max]).toEqual([
      { requests: 4, total: 4, messagesEach: 4 * replica },
      4,
    ]);
  },
);

test('it holds at its default size, with two writers, and through a crash', async () => {
  expect((await check(abdRegister)).verdict).toBe('holds');
  expect(
    (await check(abdRegister, { nodes: { client: 3, replica: 2 }, requests: [2, 0, 2] })).verdict,
  ).toBe('holds');
  expect((await check(abdRegister, { requests: [1, 0], faults: { crash: 1 } })).verdict).toBe(
    'holds',
  );
});

test('it is linearizable whatever fails', async () => {
  const faults = { restart: 4, loss: 2, duplicate: 3, pause: 1, reorder: true };
  const scenario = { nodes: { client: 4 }, requests: 4, faults, property: 'linearizable' };
  expect((await sweep(abdRegister, { ...scenario, runs: 100 })).verdict).toBe('holds');
});

test('the history of a long run passes as a recording too', () => {
  const run = simulate(abdRegister, {
    nodes: { client: 5 },
    requests: 40,
    faults: { 'crash:replica': 1 },
  });
  expect([run.verdict, checkHistory(registerModel(), historyOf(run)).verdict]).toEqual([
    'holds',
    'holds',
  ]);
});

test('a read finishes the write of a crashed client', async () => {
  const returns = historyOf(await play('write-back')).filter(({ type }) => type === 'return');
  expect(returns).toEqual(Array(2).fill({ type: 'return', node: 2, value: 'new' }));
});

test('without the write-back, a new value is followed by an old one', async () => {
  const explanation =
    "No order of the operations explains this: client 2's read() returned null after client 2's " +
    "read() had returned 101, with client 1's write(101) still open. It could only return 101.";
  expect((await play('new-then-old')).violation).toMatchObject({ explanation });
  expect((await check(abdNoWriteBack)).violation).toMatchObject({ explanation });
});

test('a mutant that breaks no ties between writers is not linearizable', async () => {
  const isNewer = ({ context, event }) => event.version.counter > context.version.counter;
  const tied = mutant(abdRegister, { role: 'replica', guards: { isNewer } });
  const { violation } = await sweep(tied, {
    nodes: { client: 3 },
    requests: [2, 4, 2],
    runs: 2000,
  });
  expect(violation?.property).toBe('linearizable');
});

test.each<[string, Scenario, Mutation]>([
  [
    'waits for one replica',
    { requests: 1 },
    { role: 'client', guards: { hasMajority: ({ context }) => context.answered.length > 0 } },
  ],
  [
    'takes late answers for fresh ones',
    { requests: [1, 2] },
    { role: 'client', guards: { isForThisOperation: () => true } },
  ],
  [
    'keeps the last version that it hears',
    { requests: 1 },
    {
      role: 'client',
      actions: { keepNewest: ({ context, event }) => (context.newest = event.version) },
    },
  ],
  [
    'stores older versions',
    { requests: [1, 2] },
    { role: 'replica', guards: { isNewer: () => true } },
  ],
  [
    'forgets its version',
    { nodes: { replica: 1 }, requests: 1, faults: { 'restart:replica': 1 } },
    { forgets: 'version' },
  ],
])('a mutant that %s is not linearizable', async (_, scenario, mutation) => {
  expect((await check(mutant(abdRegister, mutation), scenario)).violation?.property).toBe(
    'linearizable',
  );
});

test.each(['returnValue', 'returnDone'])('a client without %s is caught', async (action) => {
  const silent = mutant(abdRegister, { role: 'client', actions: { [action]() {} } });
  expect((await check(silent, { requests: 1 })).violation?.property).toBe('results-are-output');
});
