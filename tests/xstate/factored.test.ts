/** The quick search of a plain machine must find just what the general one finds. */
import fc from 'fast-check';
import { produce } from 'immer';
import { and, assign, createMachine, emit, not, raise, setup, stateIn } from 'xstate';
import { check, fromMachine } from 'quorate';

const KEYS = ['a', 'b', 'c'];
const key = fc.constantFrom(...KEYS);
const rule = fc.record({ form: fc.nat(9), to: key, from: key, n: fc.nat(2) });
const transition = fc.record({
  guard: fc.option(rule, { freq: 2 }),
  actions: fc.array(rule, { maxLength: 2 }),
  target: fc.constantFrom(undefined, 'p', 'q', 'r'),
});
const handlers = fc.dictionary(
  fc.constantFrom('X', 'Y', 'Z'),
  fc.array(transition, { minLength: 1, maxLength: 2 }),
  { minKeys: 1 },
);
const region = fc.tuple(handlers, handlers, handlers);
const charts = fc.record({
  regions: fc.array(region, { minLength: 1, maxLength: 3 }),
  linked: fc.boolean(),
  claim: fc.option(rule, { freq: 2 }),
});

function machineOf({ regions, linked }) {
  const guardOf = ({ form, to, from, n }) =>
    [
      ({ context }) => context[from] === n || context[to] === 0,
      { type: 'differs', params: ({ context }) => ({ key: to, value: context[from] }) },
      and([not('isEven'), ({ context }) => context[to] !== n]),
      ({ context }) => Object.values(context).includes(n),
      linked ? stateIn({ region0: 'q' }) : 'isEven',
    ][form % 5];
  const actionOf = ({ form, to, from, n }) =>
    [
      assign({ [to]: n }),
      assign({ [to]: ({ context }) => (context[from] + 1) % 3 }),
      assign(({ context }) => (context[from] === n ? { [to]: 0 } : {})),
      assign(({ context }) => ({ ...context, [to]: context[from] })),
      assign(({ context }) =>
        produce(context, (draft) => void (draft[to] = (draft[from] + n) % 3)),
      ),
      { type: 'copy', params: ({ context }) => ({ [to]: context[from] }) },
      assign({ pair: ({ context }) => [context.pair[1], context[from] % 2] }),
      emit(({ context }) => ({ type: 'seen', value: context[from] })),
      linked ? raise({ type: 'INNER' }) : () => {},
      assign({
        [to]: ({ context }) => (context.a + context.b + context.c === 6 ? null.fails : context[to]),
      }),
    ][form];
  const stateOf = (on) => ({
    on: Object.fromEntries(
      Object.entries(on).map(([type, list]) => [
        type,
        list.map(({ guard, actions, target }) => ({
          guard: guard ? guardOf(guard) : undefined,
          actions: actions.map(actionOf),
          target,
        })),
      ]),
    ),
  });
  const regionOf = ([p, q, r]) => ({
    initial: 'p',
    on: linked ? { INNER: '.r' } : {},
    states: {
      p: stateOf(p),
      q: { ...stateOf(q), entry: assign({ c: ({ context }) => context.a }) },
      r: stateOf(r),
    },
  });
  return setup({
    guards: {
      isEven: ({ context }) => context.b % 2 === 0,
      differs: ({ context }, { key, value }) => context[key] !== value,
    },
    actions: { copy: assign((_, update) => update) },
  }).createMachine({
    type: 'parallel',
    context: { a: 0, b: 0, c: 1, pair: [0, 0] },
    states: Object.fromEntries(regions.map((each, n) => [`region${n}`, regionOf(each)])),
  });
}

test('it agrees with the general search on random machines', async () => {
  const verdicts = { holds: 0, violated: 0 };
  const agrees = async (chart) => {
    const { to, from, n } = chart.claim ?? {};
    const always = ({ processes: [{ context, state }] }) =>
      state.region0 !== 'r' || context[to] + context[from] !== n + 2;
    const algorithm = fromMachine(machineOf(chart), {
      properties: chart.claim ? [{ name: 'claim', always }] : [],
    });
    const [quick, general] = [await check(algorithm), await check(algorithm, { reduction: false })];
    // A search that ends at a violation has met only some of the custom actions.
    const ignored = { seconds: 0, ...(general.violation && { leftOut: undefined }) };
    expect({ ...quick, ...ignored }).toEqual({ ...general, ...ignored });
    verdicts[quick.verdict]++;
  };
  await fc.assert(fc.asyncProperty(charts, agrees), {
    seed: 10,
    numRuns: 150 * Number(process.env.MORE_RUNS ?? 1),
  });
  expect(Math.min(verdicts.holds, verdicts.violated)).toBeGreaterThan(20);
});

test('XState is asked once for each value that a step reads, and not for each state', async () => {
  let calls = 0;
  const count = (key) => ({
    actions: assign({ [key]: ({ context }) => (calls++, (context[key] + 1) % 20) }),
  });
  const on = Object.fromEntries(KEYS.map((key) => [key, count(key)]));
  const { states } = await check(fromMachine(createMachine({ context: { a: 0, b: 0, c: 0 }, on })));
  expect([states, calls < 200]).toEqual([8000, true]);
});

test.each([
  ['mutates its context', ({ context }) => ({ list: (context.list.push(1), []) }), /in place/],
  ['draws a random number', () => ({ list: [Math.random() < 2] }), /Math\.random/],
])('a machine that %s is still refused', async (_, change, message) => {
  const machine = createMachine({ context: { list: [] }, on: { GO: { actions: assign(change) } } });
  await expect(check(fromMachine(machine))).rejects.toThrow(message);
});
