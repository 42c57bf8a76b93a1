import { assign, createMachine, type AnyStateMachine } from 'xstate';
import { check, fromMachine, replay, simulate, sweep } from 'quorate';

/* eslint-disable @typescript-eslint/no-explicit-any -- These machines hold anything. */
const machine = (config: any): AnyStateMachine => createMachine(config);
const set = (change: (context: any) => object): any => assign(({ context }) => change(context));
const always = (holds: (process: any) => boolean): any => ({
  properties: [{ name: 'it', always: ({ processes }: any) => holds(processes[0]) }],
});
const end = { type: 'final' };
const ageOver =
  (ms: number): any =>
  ({ context }: any) =>
    Date.now() - context.since > ms;

describe('the clock of a plain machine', () => {
  const cache = machine({
    context: () => ({ since: new Date().getTime() }),
    initial: 'cached',
    states: {
      cached: {
        on: {
          READ: [
            { guard: ageOver(3_600_000), target: 'expired' },
            { guard: ageOver(300_000), target: 'stale' },
            'fresh',
          ],
        },
      },
      fresh: end,
      stale: end,
      expired: end,
    },
  });

  test('is tried on each side of each expiry', async () => {
    expect(await check(fromMachine(cache))).toMatchObject({
      verdict: 'holds',
      unreached: { states: [] },
    });
    const algorithm = fromMachine(
      cache,
      always(({ state }) => state !== 'stale'),
    );
    const { trace } = await check(algorithm);
    expect(replay(algorithm, JSON.parse(JSON.stringify(trace))).violations()[0].property).toBe(
      'it',
    );
    expect((await sweep(algorithm, { runs: 30 })).verdict).toBe('violated');
  });

  test('agrees with the timers', async () => {
    const session = machine({
      context: () => ({ since: Date.now(), age: 0 }),
      initial: 'open',
      states: {
        open: {
          after: {
            5000: { target: 'closed', actions: set(({ since }) => ({ age: Date.now() - since })) },
          },
          on: {
            USE: [
              { guard: ageOver(5000), target: 'overdue' },
              { guard: ageOver(4500), target: 'late' },
            ],
          },
        },
        closed: end,
        late: end,
        overdue: end,
      },
    });
    const isExact = always(({ state, context }) => state !== 'closed' || context.age === 5000);
    expect(await check(fromMachine(session, isExact))).toMatchObject({
      verdict: 'holds',
      unreached: { states: ['overdue'] },
    });
  });

  test('is the one that a property reads', async () => {
    const isRight = always(
      ({ state, context }) => (state === 'expired') === Date.now() - context.since > 3_600_000,
    );
    expect((await check(fromMachine(cache, isRight))).verdict).toBe('holds');
    expect(simulate(fromMachine(cache, isRight)).verdict).toBe('holds');
  });

  test('does not let a monitor hear an event before the machine has taken it', async () => {
    const algorithm = fromMachine(cache, {
      monitors: { asked: { initial: false, on: { READ: () => true } } },
      properties: [
        {
          name: 'it',
          always: ({ processes, monitors }: any) =>
            monitors.asked === (processes[0].state !== 'cached'),
        },
      ],
    } as any);
    expect((await check(algorithm)).verdict).toBe('holds');
    expect((await sweep(algorithm, { runs: 10 })).verdict).toBe('holds');
  });

  test.each([
    [30 * 86_400_000, 'first'],
    [-5, 'first'],
    [2 ** 31 - 1, 'second'],
  ])('fires a delay of %d ms when setTimeout would', async (delay, winner) => {
    const race = createMachine(
      {
        initial: 'a',
        states: {
          a: { after: { odd: 'first', 50: 'second' } },
          first: end as any,
          second: end as any,
        },
      },
      { delays: { odd: delay } },
    );
    const wins = always(({ state }) => state === 'a' || state === winner);
    expect((await check(fromMachine(race, wins))).verdict).toBe('holds');
  });

  test('is the real one again afterwards', async () => {
    const before = [Date, Date.now, Math.random, performance.now, crypto.randomUUID];
    await check(fromMachine(cache));
    simulate(fromMachine(cache));
    expect([Date, Date.now, Math.random, performance.now, crypto.randomUUID]).toEqual(before);
  });
});

describe('chance in a plain machine', () => {
  test('gives every face of a die, even as the machine starts', async () => {
    const roll = (): object => ({ face: 1 + Math.floor(Math.random() * 6) });
    const die = machine({ context: roll, on: { ROLL: { actions: set(roll) } } });
    for (const events of [[], [{ type: 'ROLL' }]]) {
      for (const face of [1, 4, 6, 7]) {
        const { verdict } = await check(
          fromMachine(die, { events, ...always(({ context }) => context.face !== face) }),
        );
        expect(verdict).toBe(face < 7 ? 'violated' : 'holds');
      }
    }
  });

  test('takes a rare branch that needs two numbers', async () => {
    const isLucky = (): boolean => [Math.random(), Math.random()].every((number) => number > 0.999);
    const chart = machine({
      initial: 'a',
      states: { a: { on: { GO: { guard: isLucky, target: 'b' } } }, b: end },
    });
    expect(
      (
        await check(
          fromMachine(
            chart,
            always(({ state }) => state !== 'b'),
          ),
        )
      ).verdict,
    ).toBe('violated');
  });

  test.each<[string, () => string]>([
    ['crypto.randomUUID', () => crypto.randomUUID()],
    ['getRandomValues', () => crypto.getRandomValues(new Uint32Array(1)).join()],
    ['Math.random', () => Math.random().toString(36).slice(2)],
  ])('makes new ids with %s, and the same in each run', async (_, newId) => {
    const renew = set(({ id }) => ({ old: id, id: newId() }));
    const chart = machine({
      context: () => ({ id: newId(), old: '' }),
      on: { NEW: { actions: renew } },
    });
    const algorithm = fromMachine(
      chart,
      always(({ context }) => context.id !== context.old),
    );
    const [one, other] = [1, 2].map(() => simulate(algorithm, { seed: 3 }));
    expect(one.trace).toEqual(other.trace);
    expect(replay(algorithm, one.trace).world().processes[0].context).toEqual(
      replay(algorithm, other.trace).world().processes[0].context,
    );
    expect(await check(algorithm)).toMatchObject({ verdict: 'holds', bounds: { 'random-ids': 8 } });
  });
});
