import fc from 'fast-check';
import {
  Causality,
  createDiagram,
  createSystem,
  diagramOf,
  simulate,
  vectorCompare,
} from 'quorate';
import { readDiagram } from 'quorate/formats';
import { ricartAgrawala } from 'quorate/machines';
import { textbookDiagram } from '../render/samples.js';
import { diagramFrom, executions, happenedBefore } from './executions.js';

describe('the textbook diagram', () => {
  const causality = new Causality(readDiagram(textbookDiagram, 'textbook.yaml'));
  const names = (events) => events.map((event) => causality.diagram.events[event].name).join('');

  test('has the worked timestamps and total order', () => {
    const stamps = [...'abcdefghij']
      .map((name) => causality.find(name))
      .map((event) => `${causality.lamport(event)}:${causality.vector(event).join('')}`);
    expect(stamps.join(' ')).toBe('1:100 2:200 4:313 1:010 3:220 4:230 1:001 2:012 3:013 5:234');
    expect(names(causality.totalOrder())).toBe('adgbheicfj');
  });

  test('c and j are concurrent although 4 < 5', () => {
    expect(causality.compare(causality.find('c'), causality.find('j'))).toBe('concurrent');
    expect(names(causality.past(causality.find('e')))).toBe('adb');
    expect(names(causality.future(causality.find('e')))).toBe('fj');
  });

  test('finds events by address, and says what is wrong with a bad one', () => {
    expect(names(['P2:3', 'p2:3', '2:3'].map((address) => causality.find(address)))).toBe('fff');
    expect(() => causality.find('P2:4')).toThrow('P2 has no event 4: it has 3');
    expect(() => causality.find('Q:1')).toThrow('no process "Q"');
    expect(() => causality.find('C')).toThrow('Did you mean "c"?');
  });
});

test('compare and the vectors agree with happened-before computed from its definition', () => {
  const property = fc.property(executions, (events) => {
    const causality = new Causality(diagramFrom(events));
    const found = events.map((_, n) => causality.find(`e${n}`));
    const pairs = (judge) => found.map((a) => found.map((b) => judge(a, b)));
    const order = happenedBefore(events);
    expect(pairs((a, b) => causality.compare(a, b))).toEqual(order);
    expect(pairs((a, b) => vectorCompare(causality.vector(a), causality.vector(b)))).toEqual(order);
    const total = causality.totalOrder();
    const earlier = pairs((a, b) => total.indexOf(a) < total.indexOf(b)).flat();
    expect(order.flat().every((each, n) => each !== 'before' || earlier[n])).toBe(true);
  });
  fc.assert(property, { seed: 2 });
});

test('ties in the total order go by id, however the processes are listed', () => {
  const causality = new Causality(
    diagramFrom(
      [0, 1].map((process) => ({ process, cause: -1 })),
      ['P10', 'P2'],
    ),
  );
  expect(causality.totalOrder()).toEqual([causality.find('P2:1'), causality.find('P10:1')]);
});

test('a chain of 100,000 causes needs no deep stack', () => {
  const length = 100_000;
  const events = Array.from({ length: length + 1 }, (_, n) => ({
    name: `e${n}`,
    process: Math.min(n, 1),
    index: Math.max(n, 1),
  }));
  const diagram = createDiagram(['P1', 'P2'], events, [{ send: length, receive: 0, to: 0 }]);
  expect(new Causality(diagram).vector(length)).toEqual([1, length]);
});

describe('the diagram of a run', () => {
  const run = (scenario) => diagramOf(simulate(ricartAgrawala, { delay: 1, ...scenario }).trace);

  test('has every message, and critical sections that are causally ordered', () => {
    const diagram = run({ nodes: 3 });
    expect(diagram.messages.filter(({ receive }) => receive !== undefined)).toHaveLength(12);
    expect(diagram.spans.map(({ kind, process }) => `${kind} ${process}`)).toEqual([
      'holding 0',
      'holding 1',
      'holding 2',
    ]);
    const atStep = (step) => diagram.events.findIndex((event) => event.step === step);
    const [first, second] = diagram.spans;
    expect(new Causality(diagram).compare(atStep(first.end), atStep(second.start))).toBe('before');
  });

  test('keeps a lost message, and gives a duplicate the send of its original', () => {
    const lost = run({ requests: [1, 0], schedule: [{ at: 0, kind: 'loss' }] });
    expect(lost.messages).toMatchObject([{ receive: undefined, lostAt: expect.any(Number) }]);
    const twice = run({ requests: [1, 0], schedule: [{ at: 0, kind: 'duplicate' }] });
    const requests = twice.messages.filter(({ type }) => type === 'REQUEST');
    expect(requests.map(({ send }) => send)).toEqual([0, 0]);
    expect(new Set(requests.map(({ receive }) => twice.events[receive].index)).size).toBe(2);
  });

  test('ends a critical section at a crash, which is not an event', () => {
    const schedule = [
      { at: 3, kind: 'crash', node: 1 },
      { at: 4, kind: 'partition', nodes: [2] },
      { at: 5, kind: 'heal' },
      { at: 6, kind: 'recover', node: 1 },
    ];
    const { spans, events } = run({ requests: [1, 0], hold: 50, schedule });
    expect(spans.map(({ kind }) => kind)).toEqual(['holding', 'crashed', 'partition']);
    expect(spans[0].end).toBe(spans[1].start);
    expect(spans[2]).toMatchObject({ label: 'P2 cut off', end: spans[1].end - 1 });
    expect(events.map(({ name }) => name)).not.toContain('crash');
  });

  test('lists processes by id, and may have no event', () => {
    const system = createSystem(ricartAgrawala, { nodes: [7, 2, 10] });
    expect(diagramOf(system.trace())).toMatchObject({ processes: ['P2', 'P7', 'P10'], events: [] });
  });
});
