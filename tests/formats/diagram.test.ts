import fc from 'fast-check';
import { QuorateError } from 'quorate';
import { fileKind, LIMITS, readDiagram } from 'quorate/formats';
import { textbookDiagram } from '../render/samples.js';

const read = (text) => readDiagram(text, 'd.yaml');
const clean = 'processes:\n  P1: [a, b, c]\n  P2: [d, e]\nmessages: [b -> e, d -> c]\n';

test.each([
  ['CRLF and a BOM', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
  ['comments and blank lines', `# two\n\n${clean.replaceAll('\n', ' # note\n\n')}`],
  ['p1 and 2', clean.replace('P1', 'p1').replace('P2', '2')],
  ['P2 before P1', clean.replace(/(.*P1.*\n)(.*\n)/, '$2$1')],
  ['other arrows', clean.replace('b -> e', 'b→e').replace('d -> c', 'd->c')],
  ['no brackets', clean.replace(/[[\]]/g, '')],
  ['messages in another order', clean.replace('b -> e, d -> c', 'd --> c, b → e')],
  ['JSON', '{"processes":{"1":["a","b","c"],"2":["d","e"]},"messages":["b->e","d->c"]}'],
])('%s give the same diagram', (_, text) => {
  expect(read(text)).toEqual(read(clean));
});

test('names stay as typed, in any script, and named processes in the order written', () => {
  const text =
    'processes:\n  3: [007, true]\n  1: [1.10]\n  節点: [é]\n  idle:\nmessages: [007 → e\u0301]';
  const { processes, events, messages } = read(text);
  expect(processes).toEqual(['P3', 'P1', '節点', 'idle']);
  expect(events.map(({ name }) => name).sort()).toEqual(['007', '1.10', 'true', 'é']);
  expect(messages).toHaveLength(1);
});

test('one event may send to several processes', () => {
  expect(
    read('{processes: {A: [a], B: [b], C: [c]}, messages: [a->b, a->c]}').messages,
  ).toHaveLength(2);
});

const withMessages = (...messages) =>
  clean.replace(/ \[b.*/, messages.map((message) => `\n  - ${message}`).join(''));

test.each([
  [
    clean.replace('messages', 'mesages'),
    'd.yaml:4: Unknown key "mesages". Did you mean "messages"?',
  ],
  [clean.replace('P2', 'p1'), 'd.yaml:3: P1 is given twice.'],
  [clean.replace('[d,', '[a,'), 'd.yaml:3: "a" is already an event of P1.'],
  [withMessages('b -> e', 'D -> c'), 'd.yaml:6: There is no event "D". Did you mean "d"?'],
  [withMessages('b -> d', 'b -> e'), 'd.yaml:6: P2 receives the message of "b" twice'],
  [withMessages('b -> e', 'b -> e'), 'd.yaml:6: P2 receives the message of "b" twice'],
  [withMessages('a -> e', 'b -> e'), 'd.yaml:6: "e" already receives from "a".'],
  [withMessages('b e'), 'd.yaml:5: "b e" is not a message.'],
  [
    withMessages('b -> d', 'e -> a'),
    'd.yaml:6: These events each depend on the other: a → b → d → e → a.',
  ],
  [withMessages('a -> a'), 'd.yaml:5: These events each depend on the other: a → a.'],
  ['processes:\n  P1: a b c', 'd.yaml:2: Put commas between the events'],
  ['processes: {}', 'Give a process'],
  ['processes: [P1, P2]', '"processes" must be a map'],
])('mistake %# is named with its line', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('too many processes are refused', () => {
  const lanes = Array.from({ length: LIMITS.processes + 1 }, (_, n) => `  P${n}: []`);
  expect(() => read(['processes:', ...lanes].join('\n'))).toThrow('limit of 2,000 processes');
});

test('a damaged file gives a diagram or a clear error', () => {
  const edits = fc.array(
    fc.tuple(fc.nat(100), fc.nat(3), fc.constantFrom(...'abj:[],>- \n#&*"', '')),
  );
  const property = fc.property(edits, (all) => {
    const text = all
      .slice(0, 3)
      .reduce(
        (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
        textbookDiagram,
      );
    try {
      expect(read(text).processes.length).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(QuorateError);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test.each([
  ['diagram', 'figure.txt', `\uFEFF# mine\n${clean}`],
  ['diagram', 'figure.YML', 'proceses: {}'],
  ['scenario', 'run.json', '{"nodes": 3, "algorithm": "bully"}'],
  ['trace', 'run.json', '{"format": "quorate-trace"}'],
  ['log', 'run.log', 'start\na {"a":1}\nalgorithm: bully\na {"a":2}'],
])('a %s is known for one in %s', (kind, file, text) => {
  expect(fileKind(text, file)).toBe(kind);
});
