/** A plain machine whose states have no end gets a verdict within a bound that it names. */
import { assign, createMachine, raise, spawnChild } from 'xstate';
import { check } from 'quorate';
import { always, chart, checked, end } from './machines.js';

const growing = (context, change) =>
  createMachine({ context, on: { ADD: { actions: assign(change) } } });
const count = { count: ({ context }) => context.count + 1 };

test.each([
  ['count', growing({ count: 0, on: true }, count)],
  ['items', growing({ items: [] }, { items: ({ context }) => [...context.items, 'an item'] })],
  [
    'seen',
    growing(
      { seen: new Set() },
      { seen: ({ context: { seen } }) => new Set([...seen, seen.size]) },
    ),
  ],
])('%s gets a bound, unless it has been given one', async (key, machine) => {
  expect(await check(machine)).toMatchObject({ verdict: 'holds', bounds: { [key]: 5 } });
  expect(await checked(machine, { bounds: { [key]: 3 } })).toMatchObject({
    verdict: 'holds',
    states: 4,
    bounds: { [key]: 3 },
  });
  expect(await check(machine, { requests: 2 })).toMatchObject({
    verdict: 'holds',
    states: 3,
    bounds: {},
  });
  expect((await check(machine, { limits: { states: 50 } })).verdict).toBe('incomplete');
});

test('a violation beyond that bound is still found', async () => {
  const properties = always(({ context }) => context.count < 300);
  expect((await checked(growing({ count: 0 }, count), { properties })).trace.steps).toHaveLength(
    300,
  );
});

test('the bound widens until every transition has been taken', async () => {
  const on = {
    ADD: { actions: assign(count) },
    CLAIM: { guard: ({ context }) => context.count > 20, target: 'b' },
  };
  const result = await check(chart({ a: { on }, b: end }, { context: { count: 0 } }));
  expect(result).toMatchObject({
    verdict: 'holds',
    bounds: { count: 25 },
    unreached: { states: [] },
  });
});

test('children that pile up get a bound, and timers a limit on the events', async () => {
  const adding = (actions) => chart({ a: {} }, { on: { ADD: { actions }, 'xstate.error.*': {} } });
  expect(await check(adding(spawnChild('load')))).toMatchObject({
    verdict: 'holds',
    bounds: { children: expect.any(Number) },
  });
  expect(await check(adding(raise({ type: 'HIDE' }, { delay: 100 })))).toMatchObject({
    verdict: 'holds',
    restrictions: [expect.stringMatching(/^at most \d+ outside events$/)],
  });
});
