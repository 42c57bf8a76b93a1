import fc from 'fast-check';
import { Causality, diagramOf, QuorateError, simulate } from 'quorate';
import { readLog, unmatchedWarning, writeLog } from 'quorate/formats';
import { ricartAgrawala } from 'quorate/machines';
import { diagramFrom, executions } from '../core/executions.js';

const records = [
  ['ask', 'client {"client":1}'],
  ['boot', 'server {"server":1}'],
  ['serve', 'server {"client":1, "server":2}'],
  ['done', 'client {"client":2, "server":2}'],
];
const log = `${records.flat().join('\n')}\n`;
const DEFAULT = String.raw`(?<event>.*)\n(?<host>\S*) (?<clock>{.*})`;
const ONE_LINE = String.raw`^\[\d+\] (?<host>\w+) (?<clock>\{.*?\}) (?<event>.*)`;
const oneLine = records.map(([event, clock], n) => `[${n}] ${clock} ${event}`).join('\n');
const quoted = log.replace(/{.*}/g, (clock) => JSON.stringify(clock));

const read = (text, options?) => readLog(text, 'x.log', options);
function stamps(diagram) {
  const causality = new Causality(diagram);
  const rows = causality
    .totalOrder()
    .map((e) => `${diagram.events[e].name} ${causality.lamport(e)} ${causality.vector(e)}`);
  return [diagram.processes, rows];
}
const expected = [
  ['client', 'server'],
  ['ask 1 1,0', 'boot 1 0,1', 'serve 2 1,2', 'done 3 2,2'],
];

test.each([
  ['the default pattern', log],
  ["GoVector's order", records.flatMap((record) => record.toReversed()).join('\n')],
  ['CRLF and a BOM', `\uFEFF${log.replaceAll('\n', '\r\n')}`],
  ['blank lines and trailing spaces', `\n${log.replaceAll('\n', '  \n\n')}`],
  ['hosts one after the other', [3, 0, 2, 1].flatMap((n) => records[n]).join('\n')],
  ['a pattern in the first line', `${ONE_LINE}\n\n${oneLine}`],
  ['a header without its empty line', `${DEFAULT}\n${log}`],
  ['a pattern in the first line that ends lazily', `${ONE_LINE.slice(0, -1)}?)\n\n${oneLine}`],
  ['clocks in quotes, as TLA+ writes them', quoted],
  ['such clocks, with a pattern', quoted, String.raw`(?<event>.*)\n(?<host>\S*) "(?<clock>.*)"`],
  ['a pattern given', oneLine, ONE_LINE],
  ['a pattern given over that in the file', `${DEFAULT}\n\n${oneLine}`, ONE_LINE],
])('reads %s', (_, text, pattern = undefined) => {
  const { executions, unmatched } = read(text, { pattern });
  expect(executions.map(({ diagram }) => stamps(diagram))).toEqual([expected]);
  expect(unmatched).toEqual([]);
});

test('a pattern in the first line must span whole lines', () => {
  const text = `${ONE_LINE.slice(1)}\n\n${oneLine}\nlate: [9] c {"c":1} x`;
  expect(read(text).unmatched).toEqual([7]);
  expect(() => read(text.replace(/^\[/gm, '> ['))).toThrow('must span whole lines');
});

test('lines that match nothing are counted, and do not take the place of an event', () => {
  const result = read(`stray\n${log.replace('serve\n', 'serve\n# why\n')}the end`);
  expect(stamps(result.executions[0].diagram)).toEqual(expected);
  expect(unmatchedWarning(result)).toBe('3 lines match nothing: lines 1, 7, 11.');
});

test('an event may have no text, or text that looks like a comment', () => {
  const { executions } = read('#1\na {"a":1}\n\na {"a":2}\n');
  expect(executions[0].diagram.events.map(({ name }) => name)).toEqual(['#1', 'a:2']);
});

test('a delimiter separates executions, from the second line or from the options', () => {
  const [delimiter, body] = ['^=== (?<trace>.*) ===$', `=== one ===\n${log}=== two ===\n${log}`];
  for (const result of [read(`${DEFAULT}\n${delimiter}\n${body}`), read(body, { delimiter })]) {
    expect(result.executions.map(({ name }) => name)).toEqual(['one', 'two']);
    expect(stamps(result.executions[1].diagram)).toEqual(expected);
    expect(result.unmatched).toEqual([]);
  }
  expect(read(`${DEFAULT}\n^-+$\n${log}---\n${log}`).executions).toHaveLength(2);
  expect(() => read(body)).toThrow('is 1 again, as on line 3. If another execution begins');
});

test('what a sender passes on is not a message of its own', () => {
  const text = 'x\na {"a":1}\ny\nb {"a":1,"b":1}\nz\nc {"a":1,"b":1,"c":1}';
  expect(read(text).executions[0].diagram.messages).toMatchObject([
    { send: 0, receive: 1 },
    { send: 1, receive: 2 },
  ]);
});

test.each([
  ['"client":2,', '"client":3,', 'x.log:8: The counter of "client" jumps from 1 to 3'],
  ['"client":2,', '', 'x.log:8: The clock has no counter for its own host "client".'],
  [
    '"client":1,',
    '"clinet":1,',
    'x.log:6: The clock names "clinet", which logs no event. Did you mean "client"?',
  ],
  [
    '2, "server":2',
    '2, "server":9',
    'x.log:8: The clock names event 9 of "server", which logs only 2.',
  ],
  ['{"server":1}', '{"server":1.5}', 'x.log:4: The counter of "server" is 1.5'],
  ['{"server":1}', '{server:1}', 'x.log:4: The clock {server:1} is not JSON'],
  ['{"server":1}', '{"server":1, "client":2}', /x.log:\d: This clock is impossible/],
  ['"client":1,', '"client":2,', 'The clocks on lines 8, 6 are impossible'],
])('an impossible clock is named by its line: %s as %s', (from, to, message) => {
  expect(() => read(log.replace(from, to))).toThrow(message);
});

describe('patterns', () => {
  test.each([
    ['(?<host>a', 'The pattern is not valid: Unterminated group.'],
    ['(?<host>a)(?<event>b)', 'has no group (?<clock>…)'],
    ['(?<host>a)(?<event>b)(?<clock>c)\\1', 'cannot look back'],
    ['(?<host>q)(?<event>q)(?<clock>q)', 'x.log:1: No event matches'],
    ['x'.repeat(3000), 'passes the limit'],
  ])('bad one %# is refused', (pattern, message) => {
    expect(() => read(log, { pattern })).toThrow(message);
  });

  test.each(['(a+)+', '(a|a)*', '(a*)*', '.*'.repeat(15), '((?=a)a|\\Ba)+', '(){999999999}'])(
    '%s in the first line of a file is stopped',
    (runaway) => {
      const pattern = `(?<host>${runaway})!(?<clock>{.*})(?<event>.*)`;
      expect(() => read(`${pattern}\n${'a'.repeat(80)} {"a":1}`)).toThrow(
        'x.log:2: The pattern backtracks',
      );
    },
  );

  test('a long line that matches nothing is no runaway', () => {
    const text = `${'word '.repeat(40_000)}\n${log}`;
    expect(read(text, { pattern: DEFAULT }).unmatched).toEqual([1]);
  });

  test('capture what RegExp captures', () => {
    const repeats = ['', '*', '+', '?', '*?', '+?', '{2}', '{1,2}?'];
    const letter = fc.constantFrom('a', 'b', '.', '\\S', '[^a\\n]', '\\x62', '{');
    const assertion = fc.constantFrom('', '^', '\\b', '(?=a)', '(?!b)');
    const repeated = (atom, how) => fc.tuple(atom, fc.constantFrom(...how)).map((p) => p.join(''));
    // Within a group, repeats are bounded, so that the pattern is no runaway.
    const inner = fc.oneof(repeated(letter, ['', '?', '??', '{2}']), assertion);
    const group = fc.tuple(inner, inner, letter).map(([a, b, c]) => `(${a}${b}|=${c})`);
    const part = fc.oneof(repeated(letter, repeats), repeated(group, repeats), assertion);
    const words = fc.string({ unit: fc.constantFrom(...'ab {'), maxLength: 6 });
    const property = fc.property(part, part, part, words, (before, event, after, word) => {
      const pattern = `(${before}(?<event>${event})${after})=(?<host>h)(?<clock>{.*})`;
      const text = `${word}=h{"h":1}`;
      const match = new RegExp(pattern, 'm').exec(text);
      const name = () => read(text, { pattern }).executions[0].diagram.events[0].name;
      if (match) expect(name()).toBe(match.groups.event.trim() || 'h:1');
      else expect(name).toThrow('No event matches');
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });
});

describe('a written log', () => {
  test('reads back equal, whatever the names and however idle the processes', () => {
    const names = fc.shuffledSubarray(['9', '10', 'a b', '節点', '"q"', '__proto__', 'x {y}'], {
      minLength: 4,
      maxLength: 4,
    });
    const property = fc.property(executions, names, (events, processes) => {
      const diagram = diagramFrom(events, processes);
      const { executions, unmatched } = read(writeLog(diagram));
      expect(stamps(executions[0].diagram)).toEqual(stamps(diagram));
      expect(unmatched).toEqual([]);
    });
    fc.assert(property, { seed: 6 });
  });

  test("matches ShiViz's default pattern, and each host counts 1, 2, 3, also across a crash", () => {
    const { trace } = simulate(ricartAgrawala, {
      requests: 2,
      faults: { restart: 1, duplicate: 1 },
    });
    const diagram = diagramOf(trace);
    const counts = {};
    const matches = [...writeLog(diagram).matchAll(new RegExp(DEFAULT, 'gm'))];
    for (const { groups } of matches) {
      counts[groups.host] = (counts[groups.host] ?? 0) + 1;
      expect(JSON.parse(groups.clock)[groups.host]).toBe(counts[groups.host]);
    }
    expect(matches).toHaveLength(diagram.events.length);
    expect(stamps(read(writeLog(diagram)).executions[0].diagram)).toEqual(stamps(diagram));
  });
});

test('a damaged log gives a clear error, or else exactly the clocks that it has', () => {
  const property = fc.property(executions, fc.nat(), fc.nat(4), (events, pick, count) => {
    const text = writeLog(diagramFrom(events));
    const counters = [...text.matchAll(/(?<=":)\d+/g)];
    const { index, 0: old } = counters[pick % counters.length];
    const damaged = text.slice(0, index) + count + text.slice(index + old.length);
    let diagram;
    try {
      diagram = read(damaged).executions[0].diagram;
    } catch (error) {
      expect(error).toBeInstanceOf(QuorateError);
      return expect(error.message).toMatch(/^x\.log:\d+: /);
    }
    const causality = new Causality(diagram);
    diagram.events.forEach(({ line }, event) => {
      const clock = JSON.parse(damaged.split('\n')[line - 1].slice(3));
      expect(causality.vector(event)).toEqual(diagram.processes.map((name) => clock[name] ?? 0));
    });
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
