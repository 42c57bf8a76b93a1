/** Reads YAML or JSON against a schema. Every error names the file, the line and the likely fix. */
import {
  Composer,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document as YamlDocument,
  type YAMLError,
} from 'yaml';
import { messageOf, QuorateError } from '../core/errors.js';
import { LIMITS } from './limits.js';
import { validate, type Path, type Schema } from './schema-issues.js';

export type { Path };

/** An error at a place in a file: `ring.yaml:3: …`. */
export const errorAt = (file: string, line: number | undefined, message: string): QuorateError =>
  new QuorateError(`${file}${line === undefined ? '' : `:${line}`}: ${message}`);

/** Refuses a count that passes one of `LIMITS`. `what` is a plural, such as "processes". */
export function checkLimit(file: string, count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw errorAt(file, undefined, `It passes the limit of ${limit.toLocaleString('en')} ${what}.`);
}

/** The text without a byte order mark, and with every line ending in \n alone. */
export const plainText = (text: string): string =>
  text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** A file's content, with the line of each part of it. */
export interface Document<T> {
  value: T;
  /** The line of the key or item at `path`, or else of the nearest thing around it. */
  lineOf(path: Path): number;
  /** The keys of the map at `path` as they were written. An object puts whole numbers first. */
  keysOf(path: Path): string[];
  /** An error about the part at `path`, for checks that a schema cannot make. */
  error(path: Path, message: string): QuorateError;
}

interface DocumentOptions {
  /** Read every scalar as the text that was typed, so that `007` and `true` can be names. */
  textOnly?: boolean;
}

const SYNTAX_FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Check the indentation, and that every [ and { is closed.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, or put quotes around text that has ": " in it.',
  MULTILINE_IMPLICIT_KEY: 'Is a colon missing, or the space after it?',
  MISSING_CHAR: 'Check the colons, commas, quotes and brackets here.',
};

/** People begin a comment line in JSON with `//`. No string in JSON can begin a line that way. */
function withYamlComments(text: string): string {
  const commented = text.replace(/^([ \t]*)\/\//gm, '$1# ');
  return /^[ \t]*([^\s#])/m.exec(commented)?.[1] === '{' ? commented : text;
}

/** Text pasted from a slide has no-break spaces, which YAML would take for part of a key. */
const withPlainIndents = (text: string): string =>
  text.replace(/^[\u00A0 -]*(?:[^\s"':]+:[\u00A0 ]+)?/gm, (start) =>
    start.replaceAll('\u00A0', ' '),
  );

/** Feeds the parser one token at a time, so that deep nesting is refused as soon as it is met. */
function* tokensOf(text: string, file: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Beside the lists and maps, the stack holds the document and one scalar.
    if (parser.stack.length > LIMITS.nesting + 2) {
      const message = `It is nested more than ${LIMITS.nesting} deep. Is a bracket left open?`;
      throw errorAt(file, lines.linePos(parser.offset).line, message);
    }
  }
  yield* parser.end();
}

const keyText = (key: unknown): string => String(isScalar(key) ? key.value : key);
const offsetOf = (node: unknown): number | undefined =>
  isNode(node) ? node.range?.[0] : undefined;

/** The library's own test for repeated keys takes quadratic time, and allows circular aliases. */
function checkNodes(yaml: YamlDocument, refuse: (node: unknown, message: string) => never): void {
  let aliases = 0;
  visit(yaml, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) refuse(key ?? map, 'A key must be plain text. Put quotes around it.');
        if (seen.has(keyText(key))) refuse(key, `"${keyText(key)}" is given twice. Keep one.`);
        seen.add(keyText(key));
      }
    },
    Alias(_, alias, around) {
      if (++aliases > LIMITS.aliases) refuse(alias, `It has more than ${LIMITS.aliases} aliases.`);
      if (around.some((node) => isNode(node) && !isAlias(node) && node.anchor === alias.source)) {
        refuse(alias, `The alias *${alias.source} stands inside what it names.`);
      }
    },
  });
}

function parse(text: string, file: string, lines: LineCounter, textOnly: boolean): YamlDocument {
  const refuseAt = (offset: number, message: string): never => {
    throw errorAt(file, lines.linePos(offset).line, message);
  };
  const composer = new Composer({ schema: textOnly ? 'failsafe' : 'core', uniqueKeys: false });
  const [yaml, second] = composer.compose(tokensOf(text, file, lines), true, text.length);
  const [problem] = yaml.errors;
  if (problem) {
    const fix = SYNTAX_FIXES[problem.code] ?? '';
    refuseAt(problem.pos[0], `This is not valid YAML or JSON. ${problem.message}. ${fix}`.trim());
  }
  if (second && second.contents?.range[0] !== second.contents?.range[1]) {
    refuseAt(second.range[0], 'A second document begins here. Keep one in each file.');
  }
  if (yaml.contents === null) throw errorAt(file, undefined, 'It is empty.');
  checkNodes(yaml, (node, message) => refuseAt(offsetOf(node) ?? 0, message));
  return yaml;
}

function locate(yaml: YamlDocument, path: Path): { node: unknown; offset: number } {
  let node: unknown = yaml.contents;
  let offset = offsetOf(node) ?? 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(yaml);
    const pair = isMap(node) && node.items.find(({ key }) => keyText(key) === String(part));
    node = pair ? pair.value : isSeq(node) ? node.items[Number(part)] : undefined;
    offset = offsetOf(pair ? pair.key : node) ?? offset;
  }
  return { node: isAlias(node) ? node.resolve(yaml) : node, offset };
}

/**
 * Reads YAML or JSON and checks it. With `z.strictObject`, a misspelt key gets the likely fix.
 * A message that the schema gives is shown as it is.
 *
 * @param file The name to use in messages.
 * @throws {QuorateError} for any text that does not fit.
 */
export function readDocument<Value>(
  text: string,
  file: string,
  schema: Schema<Value>,
  { textOnly = false }: DocumentOptions = {},
): Document<Value> {
  checkLimit(file, text.length, LIMITS.documentLength, 'characters');
  const lines = new LineCounter();
  const yaml = parse(withYamlComments(withPlainIndents(plainText(text))), file, lines, textOnly);
  const lineOf = (path: Path): number => lines.linePos(locate(yaml, path).offset).line;
  const error = (path: Path, message: string): QuorateError => errorAt(file, lineOf(path), message);
  const keysOf = (path: Path): string[] => {
    const { node } = locate(yaml, path);
    return isMap(node) ? node.items.map(({ key }) => keyText(key)) : [];
  };
  let data: unknown;
  try {
    data = yaml.toJS({ maxAliasCount: LIMITS.aliases });
  } catch (cause) {
    throw errorAt(file, undefined, `Its aliases cannot be written out. ${messageOf(cause)}.`);
  }
  return { value: checkValue(data, schema, error), lineOf, keysOf, error };
}

/** Checks data that is already parsed, with the messages of `readDocument`. */
export function checkValue<Value>(
  data: unknown,
  schema: Schema<Value>,
  error: (path: Path, message: string) => QuorateError,
): Value {
  const outcome = validate(data, schema);
  if ('value' in outcome) return outcome.value;
  throw error(outcome.path, outcome.message);
}
