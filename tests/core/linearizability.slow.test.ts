import fc from 'fast-check';
import { checkHistory, keyValueModel, linearizable, registerModel } from 'quorate';
import type { HistoryEvent, Json, SequentialModel } from 'quorate';

const queue: SequentialModel<Json[]> = {
  initial: [],
  operations: {
    push: (items, { value }) => ({ state: [...items, value!] }),
    pop: (items) => ({ state: items.slice(1), result: items[0] }),
  },
};

const counter: SequentialModel<number> = {
  initial: 0,
  operations: {
    flip: (bit) => ({ state: 1 - bit }),
    swap: (bit, { value }) => ({ state: Number(value) % 2, result: bit }),
    cas: (bit, { value }) => (bit === value ? { state: 0, result: 1 } : { result: 0 }),
  },
};

/** Tries every order of the operations, on the whole object, with no cleverness at all. */
function bruteForce(model: SequentialModel, history: HistoryEvent[]) {
  const operations = history.flatMap((event, start) => {
    if (event.type === 'return' || event.type === 'crash') return [];
    const next = history.findIndex(
      (other, at) =>
        at > start &&
        other.node === event.node &&
        (other.call === event.call || other.type === 'crash'),
    );
    const end = history[next]?.type === 'return' ? next : Infinity;
    return [{ event, start, end, result: history[end]?.value ?? null }];
  });
  const search = (left: typeof operations, states: Record<string, Json>): boolean =>
    left.every(({ end }) => end === Infinity) ||
    left.some((first) => {
      if (left.some(({ end }) => end < first.start)) return false;
      const key = `key ${model.keyOf?.(first.event)}`;
      const before = key in states ? states[key] : model.initial;
      const { state = before, result = null } = model.operations[first.event.type](
        before,
        first.event,
      );
      if (first.end < Infinity && result !== first.result) return false;
      return search(
        left.filter((other) => other !== first),
        { ...states, [key]: state },
      );
    });
  return search(operations, {});
}

/** Mostly what a real object would answer, so that long histories are not all violations. */
function anyHistory(model: SequentialModel) {
  const value = fc.constantFrom(null, 0, 1, 2);
  const move = fc.record({
    node: fc.integer({ min: 1, max: 3 }),
    call: fc.constantFrom(undefined, undefined, undefined, 7),
    type: fc.constantFrom(...Object.keys(model.operations)),
    key: fc.constantFrom('a', '__proto__'),
    value,
    fate: fc.nat(11),
  });
  return fc.array(move, { minLength: 4, maxLength: 24, size: 'max' }).map((moves) => {
    const history: HistoryEvent[] = [];
    const states = new Map<unknown, Json>();
    const open = new Map<string, { event: HistoryEvent; result?: Json }>();
    for (const { fate, ...event } of moves) {
      const { node, call } = event;
      const running = open.get(`${node} ${call}`);
      if (fate === 0) {
        history.push({ type: 'crash', node });
        for (const [name, { event }] of open) if (event.node === node) open.delete(name);
      } else if (!running || fate === 1) {
        if (history.filter(({ key }) => key).length === 8) continue;
        history.push(event);
        open.set(`${node} ${call}`, { event });
      } else {
        if (running.result === undefined) {
          const key = model.keyOf?.(running.event);
          const before = states.has(key) ? states.get(key)! : model.initial;
          const { state = before, result = null } = model.operations[running.event.type](
            before,
            running.event,
          );
          states.set(key, state);
          running.result = result;
          if (fate > 8) continue;
        }
        history.push({
          type: 'return',
          node,
          call,
          value: fate < 4 ? event.value : running.result,
        });
        open.delete(`${node} ${call}`);
      }
    }
    return history;
  });
}

/** The monitor's state after a history, through JSON at every step as in the checker. */
function monitored(model: SequentialModel, history: HistoryEvent[]) {
  const { initial, on } = linearizable(model).monitors.linearizable;
  return history.reduce(
    (state, event) => JSON.parse(JSON.stringify(on[event.type](state, event))),
    initial,
  );
}

test.each(Object.entries({ register: registerModel(), map: keyValueModel(), queue, counter }))(
  'on a %s, the monitor and checkHistory agree with a search of every order',
  (_, typed) => {
    const model = typed as SequentialModel;
    const seen = { holds: 0, violated: 0 };
    fc.assert(
      fc.property(anyHistory(model), (history) => {
        const expected = bruteForce(model, history) ? 'holds' : 'violated';
        const result = checkHistory(model, history);
        const { conflict, strayReturn } = monitored(model, history);
        expect([result.verdict, conflict ? 'violated' : 'holds', strayReturn]).toEqual([
          expected,
          expected,
          undefined,
        ]);
        if (result.verdict === 'violated') {
          const upTo = (end: number) => bruteForce(model, history.slice(0, end));
          expect([upTo(result.index), upTo(result.index + 1)]).toEqual([true, false]);
        }
        seen[expected]++;
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 600) },
    );
    expect(Math.min(seen.holds, seen.violated)).toBeGreaterThan(80);
  },
);

const write = (node: number, value: Json) => ({ type: 'write', node, value });
const read = (node: number) => ({ type: 'read', node });
const returns = (node: number, value?: Json) => ({ type: 'return', node, value });

test('a violation names the operations that cannot be ordered', () => {
  const history = [
    write(1, 'new'),
    read(2),
    returns(2, 'new'),
    read(3),
    returns(3, null),
    returns(1),
  ];
  expect(checkHistory(registerModel(), history)).toEqual({
    verdict: 'violated',
    index: 4,
    explanation:
      "No order of the operations explains this: P3's read() returned null after P2's read() had " +
      'returned "new", with P1\'s write("new") still open. It could only return "new".',
  });
});

test('a call that never returns takes effect at any later moment, but only once', () => {
  const history = [write(1, 'lost'), { type: 'crash', node: 1 }, write(2, 'b'), returns(2)];
  history.push(read(2), returns(2, 'lost'), write(2, 'c'), returns(2));
  expect(checkHistory(registerModel(), history).verdict).toBe('holds');
  expect(checkHistory(registerModel(), [...history, read(2), returns(2, 'lost')]).verdict).toBe(
    'violated',
  );
});

test('the monitor’s state does not grow with the history, nor depend on the order of calls', () => {
  const round = [write(1, 1), read(2), returns(1), returns(2, 1), write(1, 2), returns(1)];
  const model = registerModel();
  expect(monitored(model, Array(50).fill(round).flat())).toEqual(monitored(model, round));
  expect(monitored(model, [write(1, 1), read(2)])).toEqual(
    monitored(model, [read(2), write(1, 1)]),
  );
});

test('a long history of overlapping calls is checked, and one stale read in it is found', () => {
  const history: HistoryEvent[] = [];
  const clients = [1, 2, 3, 4, 5, 6];
  for (let round = 0; round < 500; round++) {
    const key = `k${round % 5}`;
    for (const node of clients) {
      history.push(
        node % 2
          ? { type: 'put', node, key, value: `${round}.${node}` }
          : { type: 'get', node, key },
      );
    }
    // Now and then, a put never returns.
    for (const node of clients.slice(round % 100 === 0 ? 1 : 0)) {
      history.push(returns(node, node % 2 ? null : `${round}.3`));
    }
  }
  expect(checkHistory(keyValueModel(), history).verdict).toBe('holds');
  history.push({ type: 'get', node: 1, key: 'k0' }, returns(1, '5.3'));
  expect(checkHistory(keyValueModel(), history)).toMatchObject({ index: history.length - 1 });
});

test('mistakes are refused by name', () => {
  const model = registerModel();
  expect(() => checkHistory(model, [read(1), { type: 'wirte', node: 2 }])).toThrow(
    /history\[1\].*"wirte".*"write"/,
  );
  expect(() => checkHistory(model, [{ type: 'read' } as HistoryEvent])).toThrow('"node"');
  expect(() => linearizable(registerModel as never)).toThrow('registerModel()');
  expect(() => linearizable({ ...model, readOnly: ['raed'] })).toThrow('"read"');
  expect(checkHistory(model, [returns(1)])).toMatchObject({
    explanation: expect.stringContaining('no open call'),
  });
});

test('too many overlapping calls are refused', () => {
  const pushes = Array.from({ length: 12 }, (_, node) => ({ type: 'push', node, value: node }));
  expect(() => checkHistory(queue, [...pushes, returns(0)])).toThrow('12 overlapping calls');
});
