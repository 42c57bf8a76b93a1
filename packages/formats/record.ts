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
const head = { incarnation: z.string(), n: z.int().min(0), at: z.number() };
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

/** Where a line is. It is parsed again when its turn comes, since its objects take far more room. */
interface Place {
  file: RecordFile;
  number: number;
  text: string;
}

const nameOf = ({ file, number }: Place): string => `${file.name}:${number}`;
const errorAt = (place: Place, reason: string): QuorateError =>
  new QuorateError(`${nameOf(place)}: ${reason}`);

const isTooDeep = (value: unknown, room: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1)));

/** Nothing, for a line that is not JSON, as a kill leaves one. */
function parse(place: Place): RecordLine | undefined {
  if (place.text.length > LIMITS.recordLineLength)
    throw errorAt(place, `A line has at most ${formatNumber(LIMITS.recordLineLength)} characters.`);
  let value;
  try {
    value = JSON.parse(place.text);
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
  if (!issue) return value;
  throw errorAt(place, `It is no line of a record: ${[...issue.path, issue.message].join(': ')}.`);
}

/** A node that was killed in the middle of a line goes on in that line when it starts again. */
const LINE = /\n|(?<=[^\n])(?=\{"incarnation":"\w+","n":0,"at":)/g;

function* linesOf(file: RecordFile): Generator<Place> {
  const { text } = file;
  let [from, number] = [0, 1];
  for (const { 0: end, index } of text.matchAll(LINE)) {
    yield { file, number, text: text.slice(from, index).trim() };
    from = index + end.length;
    number += end.length;
  }
  yield { file, number, text: text.slice(from).trim() };
}

/** The lines of each incarnation, by their numbers. Writes that were not awaited may be in any order. */
function index(files: readonly RecordFile[], gaps: string[]): Map<number, Place>[] {
  const byIncarnation = new Map<string, Map<number, Place>>();
  let count = 0;
  for (const file of files) {
    const unread: Place[] = [];
    for (const place of linesOf(file)) {
      if (place.text === '') continue;
      if (++count > LIMITS.steps)
        throw errorAt(place, `Records have at most ${formatNumber(LIMITS.steps)} lines in all.`);
      const line = parse(place);
      if (!line) {
        if (unread.push(place) <= LIMITS.processes) continue;
        throw errorAt(unread[0], 'This line and thousands of others are not JSON.');
      }
      const lines = byIncarnation.get(line.incarnation) ?? new Map<number, Place>();
      const twin = lines.get(line.n);
      if (twin && twin.text !== place.text)
        throw errorAt(place, `It has the same number as ${nameOf(twin)}, but differs from it.`);
      byIncarnation.set(line.incarnation, lines.set(line.n, twin ?? place));
      if ((line.n === 0) !== (line.kind === 'start'))
        throw errorAt(place, 'The line with the number 0, and no other, must be a start.');
    }
    const others = unread.length > 1 ? `, and so are ${unread.length - 1} more` : '';
    if (unread.length > 0) gaps.push(`${nameOf(unread[0])} is cut off or is not JSON${others}.`);
  }
  return [...byIncarnation.values()];
}

function incarnationOf(lines: Map<number, Place>, gaps: string[]): Incarnation[] {
  const places: Place[] = [];
  while (lines.has(places.length)) places.push(lines.get(places.length)!);
  if (places.length === 0) {
    const [first] = lines.values();
    gaps.push(`The steps from ${nameOf(first)} on are left out, since their start is missing.`);
    return [];
  }
  if (places.length < lines.size) {
    const last = nameOf(places.at(-1)!);
    gaps.push(`The line after ${last} is missing, so that node's later steps are left out.`);
  }
  const line = (n: number): RecordLine => JSON.parse(places[n].text);
  const place = (n: number): string => nameOf(places[n]);
  return [{ start: line(0) as StartLine, length: places.length, line, place }];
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
export function readRecords(files: readonly RecordFile[]): Records {
  const gaps: string[] = [];
  const incarnations = index(files, gaps).flatMap((lines) => incarnationOf(lines, gaps));
  if (incarnations.length === 0) {
    const names = files.map(({ name }) => name).join(', ');
    throw new QuorateError([`No node's start is recorded in ${names}.`, ...gaps].join(' '));
  }
  incarnations.sort((a, b) => a.start.at - b.start.at);
  assertOneGroup(incarnations);
  const [sent, delivered, sections] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const mentioned = new Set<number>();
  for (const incarnation of incarnations) {
    for (let n = 1; n < incarnation.length; n++) {
      const line = incarnation.line(n);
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
