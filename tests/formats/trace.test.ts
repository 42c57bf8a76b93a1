import fc from 'fast-check';
import { diagramOf, QuorateError, replay, simulate } from 'quorate';
import { isTrace, LIMITS, readTrace, writeTrace } from 'quorate/formats';
import { bully, loadCatalogue, ricartAgrawala } from 'quorate/machines';

const { trace } = simulate(ricartAgrawala, { nodes: 2, delay: 1 });
const text = writeTrace(trace);
const lines = text.split('\n');
const lineOfStep = (index) => lines.indexOf('"steps": [') + 2 + index;
const FAULTS = {
  loss: 1,
  duplicate: 1,
  crash: 1,
  recover: 1,
  pause: 1,
  partition: 1,
  heal: 1,
  early: 1,
};

function edited(edit, original = text) {
  const copy = JSON.parse(original);
  edit(copy);
  return copy;
}

test('the same scenario and seed give the same bytes', () => {
  const write = (seed) => writeTrace(simulate(bully, { nodes: 5, faults: FAULTS, seed }).trace);
  expect(write(3)).toBe(write(3));
  expect(write(3)).not.toBe(write(4));
});

test('the trace of any run reads back to the same bytes, and replays', async () => {
  for (const algorithm of await loadCatalogue()) {
    for (const seed of [1, 2, 3]) {
      const saved = writeTrace(
        simulate(algorithm, { faults: FAULTS, seed, until: { steps: 100 } }).trace,
      );
      const read = readTrace(saved, 't.json');
      expect(writeTrace(read)).toBe(saved);
      expect(replay(algorithm, read).steps).toEqual(read.steps);
    }
  }
});

test.each([
  ['CRLF and a BOM', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['blank lines and comments', `# A run\n${text.replaceAll('\n', '\n\n  // note\n')}`],
  ['another layout', JSON.stringify(Object.fromEntries(Object.entries(trace).reverse()), null, 4)],
  [
    'processes by name',
    text.replace(/"(node|to)":(\d)/g, '"$1":"P$2"').replace(/"from":(\d)/g, '"from":"p$1"'),
  ],
])('a trace with %s reads the same', (_, variant) => {
  expect(isTrace(variant)).toBe(true);
  expect(readTrace(variant, 't.json')).toEqual(trace);
});

test('a newer format is refused with the reason, whatever else it holds', () => {
  expect(() =>
    readTrace('{ "format": "quorate-trace",\n"version": 2, "moves": [] }', 't.json'),
  ).toThrow(
    't.json:2: The trace has format version 2, and this Quorate reads up to 1. Update Quorate',
  );
});

// prettier-ignore
test.each([
  ['a misspelt key', 2, ({ steps }) => (steps[2].stat = 'held'), 'Unknown key "stat". Did you mean "state"?'],
  ['an unknown process', 0, ({ steps }) => (steps[0].node = 9), 'There is no process P9'],
  ['a message received twice', 3, ({ steps }) => steps.splice(3, 0, steps[2]), 'Message 1 is received twice'],
  ['a message received before it is sent', 0, ({ steps }) => steps.unshift(steps[2]), 'Message 1 has not been sent yet.'],
  ['a wrong receiver', 2, ({ steps }) => (steps[2].node = 1), 'Message 1 went from P1 to P2.'],
  ['time that goes back', 3, ({ steps }) => (steps[3].time = 0), 'Time goes back from 1 to 0.'],
])('%s is refused at its line', (_, index, edit, message) => {
  expect(() => readTrace(writeTrace(edited(edit)), 't.json')).toThrow(
    `t.json:${lineOfStep(index)}: Step ${index + 1}: ${message}`,
  );
});

test('a file that was cut short says so', () => {
  expect(() => readTrace(text.slice(0, -40), 't.json')).toThrow(/not valid JSON.*cut short/);
});

test('deep nesting is refused before it is parsed', () => {
  expect(() => readTrace(`{"a":\n${'['.repeat(1_000_000)}`, 't.json')).toThrow(
    't.json:2: It is nested more than 64',
  );
});

test('too many steps are neither read nor written', () => {
  const steps = Array(LIMITS.steps + 1).fill(0);
  expect(() => readTrace(JSON.stringify({ ...trace, steps }), 't.json')).toThrow(
    'limit of 5,000,000 steps',
  );
  expect(() => writeTrace({ ...trace, steps })).toThrow('limit of 5,000,000 steps');
});

describe('any damage gives a replay and a diagram, or a QuorateError', () => {
  const faulty = writeTrace(simulate(bully, { faults: FAULTS, seed: 5 }).trace);
  const survives = (damaged) => {
    for (const use of [diagramOf, (read) => replay(bully, read)]) {
      try {
        expect(use(readTrace(damaged, 't.json'))).toBeDefined();
      } catch (error) {
        if (!(error instanceof QuorateError)) throw error;
      }
    }
  };
  const pathsIn = (value) =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
      [key],
      ...pathsIn(inner).map((path) => [key, ...path]),
    ]);
  const options = { seed: 7, numRuns: 400 };

  test('to its text', () => {
    const damage = (at, cut, put) => survives(faulty.slice(0, at) + put + faulty.slice(at + cut));
    fc.assert(
      fc.property(fc.nat(faulty.length), fc.nat(30), fc.string({ maxLength: 2 }), damage),
      options,
    );
  });

  test('to any of its values', () => {
    const value = fc.oneof(fc.nat(5), fc.constant(undefined), fc.jsonValue({ maxDepth: 1 }));
    const damage = (path, put) => {
      const set = (copy) =>
        (path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = put);
      survives(JSON.stringify(edited(set, faulty)));
    };
    fc.assert(fc.property(fc.constantFrom(...pathsIn(JSON.parse(faulty))), value, damage), options);
  });
});
