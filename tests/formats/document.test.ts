import fc from 'fast-check';
import { QuorateError } from 'quorate';
import { LIMITS, readDocument } from 'quorate/formats';
import { z } from 'zod';

const schema = z.strictObject({
  name: z.string(),
  size: z.number().min(1).optional(),
  mode: z.enum(['fast', 'careful']).optional(),
  delay: z.union([z.number(), z.strictObject({ min: z.number(), max: z.number() })]).optional(),
  items: z.array(z.number()).optional(),
});
const read = (text) => readDocument(text, 'f.yaml', schema);

test('YAML and JSON give the same value, with a BOM, CRLF, tabs in JSON and comments', () => {
  const value = { name: 'a', items: [1, 2] };
  expect(read('\uFEFF# top\r\n\r\nname: a # why\r\nitems: [1, 2]\r\n---\r\n').value).toEqual(value);
  expect(read(`// top\n${JSON.stringify(value, null, '\t')}`).value).toEqual(value);
});

test('no-break spaces indent and follow a key, and stay as they are within a value', () => {
  const pasted = 'name:~a~b\nitems:~\n~~-~1\ndelay:\n~~min:~1\n~~max: 2'.replaceAll('~', '\u00A0');
  expect(read(pasted).value).toEqual({ name: 'a\u00A0b', items: [1], delay: { min: 1, max: 2 } });
});

test.each([
  ['\nnmae: a', 'f.yaml:2: Unknown key "nmae". Did you mean "name"?'],
  ['size: 1', 'f.yaml:1: "name" is missing.'],
  ['name: a\nsize: 0', 'f.yaml:2: "size" must be at least 1.'],
  ['name: a\nmode: carefull', 'f.yaml:2: "mode" cannot be "carefull". Did you mean "careful"?'],
  ['name: a\ndelay:\n  min: 1\n  mx: 2', 'f.yaml:4: Unknown key "mx". Did you mean "max"?'],
  ['name: a\nitems:\n  - 1\n  - x', 'f.yaml:4: Item 2 of "items" must be a number, but is "x".'],
  ['name: a\nname: b', 'f.yaml:2: "name" is given twice.'],
  ['name: a\nitems:\n\t- 1', /f.yaml:3: .*Indent with spaces/],
  ['name: a\n---\nname: b', 'f.yaml:2: A second document'],
  ['# nothing', 'f.yaml: It is empty.'],
  ['- 1', 'The file must be a map'],
  ['name: &a [*a]', 'stands inside what it names'],
])('%j gets its line and its fix', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('size, nesting and aliases have limits', () => {
  expect(() => read('#'.repeat(LIMITS.documentLength + 1))).toThrow('passes the limit');
  expect(() => read('['.repeat(1_000_000))).toThrow('nested more than 64 deep');
  expect(() => read('- '.repeat(500_000))).toThrow('nested more than 64 deep');
  const levels = Array.from(
    { length: 30 },
    (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`,
  );
  expect(() => read(['a0: &a0 [x]', ...levels].join('\n'))).toThrow('aliases');
});

test('any text gives a value or a clear error', () => {
  const pieces = [
    'name',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    ',',
    '&a ',
    '*a',
    '"',
    '? ',
    '1',
    '!!set ',
    '<<',
    '|',
    '---',
    '%',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((all) => all.join(''));
  const property = fc.property(texts, (text) => {
    try {
      expect(typeof read(text).value.name).toBe('string');
    } catch (error) {
      expect(error).toBeInstanceOf(QuorateError);
      expect(error.message).toMatch(/^f\.yaml(:\d+)?: [^\0]+$/);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});
