/** Values as JavaScript source, for the files that the command writes. */
import { dirname, relative, resolve, sep } from 'node:path';
import { QuorateError } from '../../core/index.js';
import { keyText, quoted } from '../../core/source-text.js';
import { isObject, valueKind } from '../../core/values/index.js';
import { originOf, namesIn, algorithmIn, type Origin } from '../../loader/load.js';
import { runFile } from '../input/algorithm-file.js';

const WIDTH = 100;

/** On one line if that fits, and else with a line for each item. */
function bracketed([open, close]: string, items: readonly string[], indent: number): string {
  const space = open === '{' && items.length > 0 ? ' ' : '';
  const line = `${open}${space}${items.join(', ')}${space}${close}`;
  if (!line.includes('\n') && indent + line.length + 12 <= WIDTH) return line;
  const lines = items.map((item) => `${' '.repeat(indent + 2)}${item},\n`);
  return `${open}\n${lines.join('')}${' '.repeat(indent)}${close}`;
}

/** `indent` is that of the line on which the value begins. */
export function sourceOf(value: unknown, indent = 0, within: readonly unknown[] = []): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'symbol') return `Symbol.for(${quoted(value.description ?? '')})`;
  if (typeof value === 'function')
    return /^(async\s*)?(\(|function\b|\w+\s*=>)/.test(String(value)) &&
      !String(value).includes('[native code]')
      ? String(value)
      : '() => {}';
  if (!isObject(value)) return Object.is(value, -0) ? '-0' : String(value);
  if (within.includes(value)) return 'undefined';
  const inner = (part: unknown): string => sourceOf(part, indent + 2, [...within, value]);
  const list = (items: Iterable<unknown>): string => bracketed('[]', [...items].map(inner), indent);
  const fields = (entries: [string, unknown][]): string =>
    bracketed(
      '{}',
      entries.map(([key, field]) => `${keyText(key)}: ${inner(field)}`),
      indent,
    );
  const extended = (base: string, entries: [string, unknown][]): string =>
    entries.length > 0 ? `Object.assign(${base}, ${fields(entries)})` : base;
  const className = value.constructor?.name;
  switch (valueKind(value)) {
    case 'array':
      return list(value as unknown[]);
    case 'map':
    case 'set':
      return `new ${className}(${list(value as Set<unknown>)})`;
    case 'date':
    case 'url':
      return `new ${className}(${quoted((value as Date).toJSON())})`;
    case 'regexp':
      return String(value);
    case 'bytes':
      return `new ${className}(${'length' in value ? list(value as Uint8Array) : (value as ArrayBuffer).byteLength})`;
    case 'error':
      return extended(`new Error(${quoted((value as Error).message)})`, Object.entries(value));
    case 'actor':
      return extended(
        'createEmptyActor()',
        Object.entries(value).filter(([key]) => key === 'getSnapshot'),
      );
    default:
      return OPAQUE[className] ?? fields(Object.entries(value));
  }
}

const OPAQUE: Readonly<Record<string, string | undefined>> = {
  AbortSignal: 'new AbortController().signal',
  Promise: 'new Promise(() => {})',
  ...Object.fromEntries(
    ['AbortController', 'FormData', 'Headers', 'URLSearchParams'].map((name) => [
      name,
      `new ${name}()`,
    ]),
  ),
};

export interface MachineSource {
  /** The statement that imports it. */
  statement: string;
  expression: string;
}

/** Where a file with `fromMachine` has got its machine from. */
async function homeOf(origin: Origin): Promise<Origin | undefined> {
  if (origin.kind !== 'algorithm') return origin;
  if (!origin.place) return undefined;
  const file = await runFile(origin.place.replace(/:\d+$/, ''));
  for (const name of await namesIn(file)) {
    const home = originOf(await algorithmIn(file, name));
    if (home?.place === origin.place && home.kind !== 'algorithm') return home;
  }
  return undefined;
}

/** How the file `importer` gets the machine itself. `taken` are the names that it uses otherwise. */
export async function machineSource(
  origin: Origin,
  importer: string,
  taken: readonly string[],
): Promise<MachineSource> {
  const home = await homeOf(origin);
  if (!home || home.kind === 'unexported')
    throw new QuorateError(
      `${origin.place ?? origin.file.name}: Export this machine, so that another file can import it.`,
    );
  const { name, kind, args, file } = home;
  const path = relative(dirname(resolve(importer)), resolve(file.name))
    .split(sep)
    .join('/');
  // Jest and Vitest both find a file that is named with no extension.
  const specifier = quoted((path.startsWith('../') ? path : `./${path}`).replace(/\.[jt]sx?$/, ''));
  const local =
    name === 'default' || keyText(name) !== name || taken.includes(name) ? 'subject' : name;
  const binding =
    name === 'default' ? local : `{ ${local === name ? name : `${keyText(name)} as ${local}`} }`;
  return {
    statement: `import ${binding} from ${specifier};`,
    expression:
      kind === 'factory' ? `${local}(${args.map((each) => sourceOf(each)).join(', ')})` : local,
  };
}
