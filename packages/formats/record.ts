/** Reads the records that deployed nodes have written. */
import { z } from 'zod';
import { QuorateError } from '../core/errors.js';
import { formatNumber } from '../core/format-number.js';
import { canonicalJson } from '../core/json.js';
import { RECORD_FORMAT, RECORD_VERSION } from '../core/trace/record.js';
import type { Incarnation, RecordLine, Records, StartLine } from '../core/trace/record.js';
import { LIMITS } from './limits.js';

export interface RecordFile {
  name: string;
  text: string;
}

const id = z.int().positive();
const message = z.looseObject({ type: z.string() });
const head = { incarnation: z.string(), n: z.uint32().max(2 ** 32 - 2), at: z.number() };
const effects = {
  ...head,
  section: z.string().optional(),
  event: message,
  state: z.union([z.string(), z.looseObject({})]).optional(),
  sent: z.array(z.object({ id: z.string(), to: id, message })).optional(),
  outputs: z.array(message).optional(),
};
const lineSchema = z.discriminatedUnion('kind', [
  z.object({
    ...head,
    kind: z.literal('start'),
    format: z.literal(RECORD_FORMAT),
    algorithm: z.string(),
    name: z.string(),
    names: z.array(z.string()),
    hasSections: z.boolean(),
    options: z.looseObject({}),
    input: z.object({
      id,
      members: z.array(id).max(LIMITS.processes),
      roles: z.record(z.string(), z.array(id)).optional(),
      maxDelay: z.number().min(0).optional(),
    }),
  }),
  z.object({ ...effects, kind: z.literal(['application', 'host']) }),
  z.object({ ...effects, kind: z.literal('timeout'), timer: z.string() }),
  z.object({
    ...effects,
    kind: z.literal('deliver'),
    event: message.extend({ from: id }),
    id: z.string().optional(),
  }),
  z.object({ ...head, kind: z.literal('open'), section: z.string() }),
  z.object({ ...head, kind: z.literal('stop') }),
]);

interface Place {
  file: string;
  number: number;
}

/** The lines of one incarnation and their places, by `n`. Writes that were not awaited may be in any order. */
interface Lines {
  id: string;
  lines: RecordLine[];
  files: string[];
  numbers: number[];
}

const placeIn = ({ files, numbers }: Lines, n: number): Place => ({
  file: files[n],
  number: numbers[n],
});

const nameOf = ({ file, number }: Place): string => `${file}:${number}`;
const errorAt = (place: Place, reason: string): QuorateError =>
  new QuorateError(`${nameOf(place)}: ${reason}`);

function isTooDeep(value: unknown, room: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  for (const key in value) if (room === 0 || isTooDeep(value[key as never], room - 1)) return true;
  return false;
}

/** Nothing, for a line that is not JSON, as a kill leaves one. */
function parse(text: string, place: Place): RecordLine | undefined {
  if (text.length > LIMITS.recordLineLength)
    throw errorAt(place, `A line has at most ${formatNumber(LIMITS.recordLineLength)} characters.`);
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (value?.kind === 'start' && value.version !== RECORD_VERSION) {
    const reads = `This Quorate reads records of version ${RECORD_VERSION}`;
    throw errorAt(place, `${reads}, and this one has ${JSON.stringify(value.version)}.`);
  }
  if (isTooDeep(value, LIMITS.nesting))
    throw errorAt(place, `It is nested more than ${LIMITS.nesting} deep.`);
  const [issue] = lineSchema.safeParse(value).error?.issues ?? [];
  if (issue)
    throw errorAt(
      place,
      `It is no line of a record: ${[...issue.path, issue.message].join(': ')}.`,
    );
  if ((value.n === 0) !== (value.kind === 'start'))
    throw errorAt(place, 'The line with the number 0, and no other, must be a start.');
  return value;
}

/** A node that was killed in the middle of a line goes on in that line when it starts again. */
const RESTART = /\{"incarnation":"\w+","n":0,.*/;

function add(all: Lines, line: RecordLine, place: Place): void {
  const { n } = line;
  if (all.lines[n]) {
    if (canonicalJson(all.lines[n]) === canonicalJson(line)) return;
    throw errorAt(
      place,
      `It has the same number as ${nameOf(placeIn(all, n))}, but differs from it.`,
    );
  }
  // One string serves a million lines.
  line.incarnation = all.id;
  all.lines[n] = line;
  all.files[n] = place.file;
  all.numbers[n] = place.number;
}

function linesIn(files: Iterable<RecordFile>, gaps: string[]): Lines[] {
  const byIncarnation = new Map<string, Lines>();
  let count = 0;
  for (const { name: file, text } of files) {
    const unread: Place[] = [];
    for (let [from, number] = [0, 1]; from < text.length; number++) {
      const end = text.indexOf('\n', from) + 1 || text.length;
      const [written, place] = [text.slice(from, end).trim(), { file, number }];
      from = end;
      if (written === '') continue;
      if (++count > LIMITS.steps)
        throw errorAt(place, `Records have at most ${formatNumber(LIMITS.steps)} lines in all.`);
      let line = parse(written, place);
      if (!line && unread.push(place) > LIMITS.processes)
        throw errorAt(unread[0], 'This line and thousands of others are not JSON.');
      line ??= parse(RESTART.exec(written.slice(1))?.[0] ?? '', place);
      if (!line) continue;
      const { incarnation: id } = line;
      if (!byIncarnation.has(id)) byIncarnation.set(id, { id, lines: [], files: [], numbers: [] });
      add(byIncarnation.get(id)!, line, place);
    }
    const others = unread.length > 1 ? `, and so are ${unread.length - 1} more` : '';
    if (unread.length > 0) gaps.push(`${nameOf(unread[0])} is cut off or is not JSON${others}.`);
  }
  return [...byIncarnation.values()];
}

function incarnationOf(all: Lines, gaps: string[]): Incarnation[] {
  const lines: RecordLine[] = [];
  while (all.lines[lines.length]) lines.push(all.lines[lines.length]);
  const place = (n: number): string => nameOf(placeIn(all, n));
  if (lines.length === 0) {
    const first = place(Number(Object.keys(all.lines)[0]));
    gaps.push(`The steps from ${first} on are left out, since their start is missing.`);
    return [];
  }
  if (lines.length < all.lines.length)
    gaps.push(
      `The line after ${place(lines.length - 1)} is missing, so that node's later steps are left out.`,
    );
  return [{ start: lines[0] as StartLine, lines, place }];
}

function assertOneGroup([first, ...others]: readonly Incarnation[]): void {
  const groupOf = ({ start }: Incarnation): string =>
    canonicalJson([start.algorithm, start.names, start.options, start.hasSections]);
  const stranger = others.find((other) => groupOf(other) !== groupOf(first));
  if (!stranger) return;
  throw new QuorateError(
    `${stranger.place(0)}: Its algorithm, members or options are not those of ${first.place(0)}. ` +
      'Give the records of one group.',
  );
}

/** A file may hold the lines of several nodes, and of several starts of each. */
export function readRecords(files: Iterable<RecordFile>): Records {
  const gaps: string[] = [];
  const incarnations = linesIn(files, gaps).flatMap((lines) => incarnationOf(lines, gaps));
  if (incarnations.length === 0) {
    throw new QuorateError(["The records hold no node's start.", ...gaps].join(' '));
  }
  incarnations.sort((a, b) => a.start.at - b.start.at);
  assertOneGroup(incarnations);
  const [sent, delivered, sections] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const mentioned = new Set<number>();
  for (const { lines } of incarnations) {
    for (const line of lines) {
      if ('section' in line) sections.add(line.section!);
      if (!('event' in line)) continue;
      if (line.kind === 'deliver') mentioned.add(line.event.from as number);
      if (line.id !== undefined) delivered.add(line.id);
      for (const { id, to } of line.sent ?? []) {
        sent.add(id);
        mentioned.add(to);
      }
    }
  }
  return { incarnations, sent, delivered, sections: [...sections], mentioned, gaps };
}
