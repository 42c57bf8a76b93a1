import { assign, createMachine, fromPromise, raise, sendTo, setup, stopChild } from 'xstate';
import type { AnyActorRef, AnyStateMachine } from 'xstate';
import {
  check,
  defineAlgorithm,
  fromMachine,
  protocol,
  replay,
  simulate,
  sweep,
  type Trace,
} from 'quorate';
import { readTrace, writeTrace } from 'quorate/formats';

/* eslint-disable @typescript-eslint/no-explicit-any -- These machines hold anything. */
const machine = (config: any): AnyStateMachine => createMachine(config);
const set = (change: (context: any, event: any) => object): any =>
  assign(({ context, event }) => change(context, event));
const always = (holds: (process: any) => boolean): any => ({
  properties: [{ name: 'it', always: ({ processes }: any) => holds(processes[0]) }],
});
const reordered = (text: string): string =>
  JSON.stringify(JSON.parse(text), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );
const saved = (trace: Trace): Trace => readTrace(reordered(writeTrace(trace)), 'trace.json');

class Offline extends Error {}
class Forbidden extends Error {}
class Money {
  constructor(readonly cents: number) {}
}
class Client {
  #calls = 0;
  call(): number {
    return ++this.#calls;
  }
}

describe('a context', () => {
  const [first, second] = [new Client(), new Client()];
  const [f, g] = [() => 1, () => 2];
  const cycle = (n: number): object => {
    const node: any = { n };
    return Object.assign(node, { node });
  };
  const PAIRS: Record<string, [() => unknown, () => unknown]> = {
    'NaN and undefined': [() => NaN, () => undefined],
    'bigints and numbers': [() => 1n, () => 1],
    dates: [() => new Date(1), () => new Date(2)],
    URLs: [() => new URL('a://b/1'), () => new URL('a://b/2')],
    'regular expressions': [() => /a/, () => /a/i],
    'typed arrays': [() => Uint8Array.of(1), () => Int8Array.of(1)],
    maps: [() => new Map([[1, [2]]]), () => new Map([[1, [3]]])],
    sets: [() => new Set([1]), () => new Set(['1'])],
    errors: [() => new Offline('no'), () => new Forbidden('no')],
    instances: [() => new Money(1), () => ({ cents: 1 })],
    functions: [() => f, () => g],
    clients: [() => first, () => second],
    'symbol keys': [() => ({ [Symbol.for('k')]: 1 }), () => ({ [Symbol.for('k')]: 2 })],
    cycles: [() => cycle(1), () => cycle(2)],
  };

  test.each(Object.entries(PAIRS))('tells %s apart, and finds equal ones', async (_, [a, b]) => {
    const on = {
      A: { actions: set(() => ({ value: a() })) },
      B: { actions: set(() => ({ value: b() })) },
    };
    const algorithm = fromMachine(machine({ context: () => ({ value: a() }), on }));
    expect(await check(algorithm)).toMatchObject({ verdict: 'holds', states: 2 });
    expect(simulate(algorithm).verdict).toBe('holds');
  });

  test('that always holds a new client is checked within a bound', async () => {
    const renew = { actions: set(() => ({ controller: new AbortController() })) };
    const result = await check(machine({ context: {}, on: { SEARCH: renew } }));
    expect(result).toMatchObject({ verdict: 'holds', bounds: { 'new-objects': 8 } });
  });

  test('is another state if other objects in it are shared', async () => {
    const list = machine({
      context: { items: [{ id: 1 }], selected: null, isDeleted: false },
      on: {
        SELECT: { actions: set(({ items }) => ({ selected: items[0] })) },
        REFRESH: {
          actions: set(({ items }) => ({ items: items.map((item: object) => ({ ...item })) })),
        },
        DELETE: {
          guard: ({ context }: any) => context.selected,
          actions: set(({ items, selected }) => ({
            isDeleted: true,
            items: items.filter((item: object) => item !== selected),
          })),
        },
      },
    });
    const result = await check(
      fromMachine(
        list,
        always(({ context }) => !context.isDeleted || context.items.length === 0),
      ),
    );
    expect(result.trace!.steps.map((step: any) => step.event.type)).toEqual([
      'SELECT',
      'REFRESH',
      'DELETE',
    ]);
  });

  test('is another state if it holds a constant that the machine compares with', async () => {
    const BLANK = { name: '' };
    const form = machine({
      context: { form: BLANK, isSaved: false },
      on: {
        CLEAR: { actions: set(() => ({ form: { name: '' } })) },
        SAVE: {
          guard: ({ context }: any) => context.form !== BLANK,
          actions: set(() => ({ isSaved: true })),
        },
      },
    });
    const { verdict } = await check(
      fromMachine(
        form,
        always(({ context }) => !context.isSaved),
      ),
    );
    expect(verdict).toBe('violated');
  });

  test('may share an object with a delayed event', async () => {
    const list = machine({
      context: () => ({ items: [{ id: 1 }] }),
      initial: 'idle',
      on: {
        REFRESH: {
          actions: set(({ items }) => ({ items: items.map((item: object) => ({ ...item })) })),
        },
      },
      states: {
        idle: {
          on: {
            DELETE: {
              target: 'waiting',
              actions: raise(({ context }: any) => ({ type: 'PURGE', item: context.items[0] }), {
                delay: 5,
              }),
            },
          },
        },
        waiting: {
          on: {
            PURGE: {
              target: 'purged',
              actions: set(({ items }, { item }) => ({
                items: items.filter((each: object) => each !== item),
              })),
            },
          },
        },
        purged: { type: 'final' },
      },
    });
    const purges = always(({ state, context }) => state !== 'purged' || context.items.length === 0);
    const verdictWith = async (...types: string[]): Promise<string> =>
      (await check(fromMachine(list, { ...purges, events: types.map((type) => ({ type })) })))
        .verdict;
    expect(await verdictWith('DELETE')).toBe('holds');
    expect(await verdictWith('REFRESH', 'DELETE')).toBe('violated');
  });

  test('may be changed in place, which leaves earlier states and the chart as they were', async () => {
    const context = { seen: new Map<string, number[]>() };
    const note = set(({ seen }, { type }) => ({ seen: seen.set(type, [1]) }));
    const on = { A: { actions: note }, B: { actions: note } };
    const algorithm = fromMachine(machine({ context, on }));
    // None, each alone, and both in either order.
    expect(await check(algorithm)).toMatchObject({ verdict: 'holds', states: 5 });
    expect((await sweep(algorithm, { runs: 5 })).verdict).toBe('holds');
    expect(simulate(algorithm).verdict).toBe('holds');
    expect(context.seen.size).toBe(0);
  });

  test('lets a property read a child through a reference in a Map', async () => {
    const door = machine({
      initial: 'closed',
      states: { closed: { on: { OPEN: 'open' } }, open: {} },
    });
    const lift = machine({
      context: ({ spawn }: any) => ({ doors: new Map([[1, spawn(door)]]) }),
      on: {
        PRESS: { actions: sendTo(({ context }: any) => context.doors.get(1), { type: 'OPEN' }) },
      },
    });
    const isClosed = always(({ context }) => context.doors.get(1).getSnapshot().matches('closed'));
    expect((await check(fromMachine(lift, isClosed))).verdict).toBe('violated');
  });

  test('may keep the machine itself, and the id of a child that has ended', async () => {
    const pool = setup({ actors: { worker: createMachine({}) } }).createMachine({
      context: ({ self }) => ({ self, worker: null as AnyActorRef | null, retired: '', pings: 0 }),
      on: {
        START: {
          guard: ({ context }) => !context.worker,
          actions: assign({ worker: ({ spawn }) => spawn('worker') }),
        },
        STOP: {
          guard: ({ context }) => !!context.worker,
          actions: [
            stopChild(({ context }) => context.worker),
            sendTo(({ context }) => context.self, { type: 'GONE' }),
          ],
        },
        GONE: { actions: set(({ worker }) => ({ retired: worker.sessionId, worker: null })) },
      },
    });
    const events = [{ type: 'START' }, { type: 'STOP' }];
    const isFresh = always(({ context }) => context.worker?.sessionId !== context.retired);
    expect(await check(fromMachine(pool, { events, ...isFresh }))).toMatchObject({
      verdict: 'holds',
      unreached: { transitions: [] },
    });
  });
});

test('a protocol may keep a Set, but may neither send nor store one', async () => {
  const keeping = (isSent: boolean, durable?: string[]): any =>
    defineAlgorithm({
      name: 'keeper',
      family: { name: 'keeper' },
      defaults: { nodes: 2 },
      durable,
      machine: protocol<any>()
        .define({
          actions: {
            greet: ({ context, broadcast }) =>
              broadcast({ type: 'HI', seen: isSent && new Set(context.seen) }),
            note: ({ context, event }: any) => void context.seen.add(event.from),
          },
        })
        .createMachine({
          context: () => ({ seen: new Set() }),
          on: { ready: { actions: 'greet' }, HI: { actions: 'note' } },
        } as any),
    } as any);
  expect((await check(keeping(false))).verdict).toBe('holds');
  await expect(check(keeping(true))).rejects.toThrow('HI.seen is a Set, which is not JSON');
  await expect(check(keeping(false, ['seen']))).rejects.toThrow('durable context.seen is a Set');
});

test('the inspector gets such values as readable JSON', () => {
  const chart = machine({
    context: {},
    on: { GO: { actions: set((_, { tags }) => ({ tags, error: new Offline('no') })) } },
  });
  const sent: any[] = [];
  const events = [{ type: 'GO', tags: new Set([1n]) }];
  simulate(fromMachine(chart, { events }), {
    requests: 1,
    inspect: (event) => void sent.push(event),
  });
  expect(JSON.parse(JSON.stringify(sent.at(-1)))).toMatchObject({
    event: { tags: { Set: ['1n'] } },
    snapshot: { context: { tags: { Set: ['1n'] }, error: { name: 'Offline', message: 'no' } } },
  });
});

describe('a trace', () => {
  const page = setup({ actors: { load: fromPromise(async () => 1) } }).createMachine({
    initial: 'loading',
    states: {
      loading: {
        invoke: {
          src: 'load',
          onError: { guard: ({ event }) => event.error instanceof Offline, target: 'offline' },
        },
      },
      offline: { type: 'final' },
    },
  });
  const failing = (...error: Error[]): any => fromMachine(page, { outcomes: { load: { error } } });

  test('keeps the class of an error, whatever the order of its keys', async () => {
    const algorithm = failing(new Offline(), new Forbidden());
    const { trace, violation } = (await check(algorithm)) as any;
    expect(violation.property).toBe('rejections-handled');
    expect(structuredClone(trace)).toEqual(JSON.parse(JSON.stringify(trace)));
    expect(replay(algorithm, saved(trace)).violations()[0].property).toBe('rejections-handled');
  });

  test('opens with an error as earlier releases wrote it', async () => {
    const algorithm = failing(Object.assign(new TypeError('no'), { status: 500 }));
    const trace = saved((await check(algorithm)).trace!);
    Object.assign((trace.steps[0] as any).event, {
      error: { status: 500, name: 'TypeError', message: 'no' },
    });
    expect(replay(algorithm, trace).violations()[0].property).toBe('rejections-handled');
  });

  test('keeps the values in events, and which of two alike was sent', async () => {
    const value = {
      tags: new Set(['a']),
      at: new Date(5),
      big: 1n,
      price: new Money(3),
      gaps: Array(1),
    };
    const events = [false, true].map((answer) => ({ type: 'GO', value, ask: () => answer }));
    const chart = machine({
      context: {},
      on: { GO: { actions: set((_, { value, ask }) => ({ value, answer: ask() })) } },
    });
    const algorithm = fromMachine(chart, { events, ...always(({ context }) => !context.answer) });
    const { trace, violation } = await check(algorithm);
    expect(violation!.explanation).toContain(
      '{"tags":Set["a"],"at":1970-01-01T00:00:00.005Z,"big":1n,"price":Money{"cents":3},',
    );
    expect(replay(algorithm, saved(trace!)).world().processes[0].context).toEqual({
      value,
      answer: true,
    });
  });
});
