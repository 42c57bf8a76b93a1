/** The lines of a scenario's script, schedule and order. They read back what `moveName` prints. */
import type { Json } from '../core/contract.js';
import { QuorateError } from '../core/errors.js';
import type { Fault, MovePattern, ScheduledFault, Task } from '../core/scenario/scenario.js';
import * as words from './value-parsers.js';

const ARROW = '→';
const PROCESS_FAULTS = ['crash', 'recover', 'restart', 'pause', 'resume'] as const;
const ON_MESSAGES = ['deliver', 'loss', 'duplicate'] as const;
const VERBS = [...ON_MESSAGES, ...PROCESS_FAULTS, 'partition', 'heal'] as const;
const LINE_LENGTH_MAX = 20_000;

/** The words of a line, which a parser takes away until none is left. */
class Line {
  readonly words: string[];

  constructor(private readonly text: string) {
    if (text.length > LINE_LENGTH_MAX) words.refuse('a shorter line', text);
    // Quotes keep a name or a value with spaces together.
    const parts = text.normalize().split(/("(?:[^"\\]|\\.)*")/);
    const spaced = parts.map((part, index) =>
      index % 2 === 1
        ? part.replace(/\s/g, (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`)
        : part
            .replace(/\s+/g, ' ')
            .replace(/[-–—=]{1,2}>|[→⟶➔➜]/g, ` ${ARROW} `)
            .replace(/ ?= ?/g, '='),
    );
    this.words = spaced.join('').split(' ').filter(Boolean);
  }

  /** Takes `keyword value` from wherever it stands. */
  clause(keyword: string): string | undefined {
    const index = this.words.findLastIndex((word) => word.toLowerCase() === keyword);
    if (index < 0) return undefined;
    const [, value] = this.words.splice(index, 2);
    if (value === undefined) throw new QuorateError(`something must follow "${keyword}".`);
    return value.startsWith('"') ? String(words.parseValue(value)) : value;
  }

  time(keyword: string): number | undefined {
    const value = this.clause(keyword);
    return value === undefined ? undefined : words.parseWhole(value);
  }

  next(example: string): string {
    return this.words.shift() ?? words.refuse(`a line such as "${example}"`, this.text);
  }

  end(example: string): void {
    if (this.words.length === 0) return;
    const extra = words.quoted(this.words[0]);
    throw new QuorateError(`${extra} is out of place. Write a line such as "${example}".`);
  }
}

const withoutBlanks = <T extends object>(value: T): T =>
  Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;

/** Events are lower case, so `Acquire` and `ACQUIRE` mean `acquire`. `takeSnapshot` stays. */
const eventName = (word: string): string =>
  word === word.toUpperCase() ? word.toLowerCase() : word.replace(/^./u, (c) => c.toLowerCase());

/** `P1 acquire at 3`, `P1 release in printer after 5` or `P2 transfer to=P3 amount=10`. */
export function parseTask(text: string): Task {
  const example = 'P1 acquire at 3';
  const line = new Line(text);
  const when = { section: line.clause('in'), at: line.time('at'), after: line.time('after') };
  if (VERBS.some((verb) => verb === line.words[0]?.toLowerCase())) {
    throw new QuorateError(`${words.quoted(text)} belongs under "schedule" or "order".`);
  }
  const node = words.parseProcess(line.next(example));
  const type = eventName(line.next(example));
  const payload: [string, Json][] = [];
  while (/^[^=]+=./.test(line.words[0] ?? '')) {
    const [, key, value] = /^([^=]+)=(.+?),?$/.exec(line.next(example))!;
    const isId = /^p\d+$/i.test(value);
    payload.push([key, isId ? words.parseProcess(value) : words.parseValue(value)]);
  }
  line.end(example);
  const event = payload.length > 0 ? { ...Object.fromEntries(payload), type } : type;
  return withoutBlanks({ node, event, ...when });
}

/** What follows `deliver`, `loss` or `duplicate`. The type and either end may be left out. */
function messagePattern(kind: MovePattern['kind'], line: Line): MovePattern {
  const example = `${kind} REQUEST P1 -> P2`;
  const pattern: MovePattern = { kind };
  const [first = ARROW, second] = line.words;
  const isSender = words.isProcess(first) && !words.isProcess(second ?? '');
  if (first !== ARROW && !isSender) pattern.type = line.next(example);
  if (line.words[1] === ARROW) pattern.from = words.parseProcess(line.next(example));
  if (line.words[0] === ARROW) {
    line.next(example);
    if (line.words.length > 0) pattern.node = words.parseProcess(line.next(example));
  }
  line.end(example);
  return pattern;
}

/** What follows a process: `acquire`, `timeout answer`, `ready`, `suspect P3` or `drawn 1`. */
function processPattern(line: Line): MovePattern | Fault {
  const example = 'P1 acquire';
  const node = words.parseProcess(line.next(example));
  const type = eventName(line.next(example));
  const fault = PROCESS_FAULTS.find((kind) => [kind, `${kind}s`, `${kind}es`].includes(type));
  const detail = /^(timeout|suspect|trust|drawn)$/.test(type) ? line.words.shift() : undefined;
  line.end(example);
  if (fault) return { kind: fault, node };
  if (type === 'timeout') return { kind: 'timeout', node, type: detail };
  if (!/^(ready|suspect|trust|drawn)$/.test(type)) return { kind: 'application', node, type };
  if (detail === undefined) return { kind: 'host', node, type };
  return type === 'drawn'
    ? { kind: 'host', node, type, value: words.parseWhole(detail) }
    : { kind: 'host', node, type, from: words.parseProcess(detail) };
}

function moveOf(line: Line): MovePattern | Fault {
  const section = line.clause('in');
  const placed = (move: MovePattern | Fault): MovePattern | Fault =>
    withoutBlanks({ ...move, section });
  if (words.isProcess(line.words[0] ?? '') && line.words.includes(ARROW)) {
    throw new QuorateError('begin with deliver, loss or duplicate, as in "deliver P1 -> P2".');
  }
  if (words.isProcess(line.words[0] ?? '')) return placed(processPattern(line));
  const kind = words.parseChoice(line.next('crash P3'), VERBS, 'move');
  if (kind === 'deliver' || kind === 'loss' || kind === 'duplicate') {
    return placed(messagePattern(kind, line));
  }
  if (section !== undefined) throw new QuorateError(`a ${kind} strikes every section at once.`);
  if (kind === 'partition') {
    const [side, oneWay] = line.words.join(' ').split(/\b(one[- ]?way)$/i);
    return { kind, nodes: words.parseProcesses(side), ...(oneWay && { oneWay: true }) };
  }
  const fault: Fault =
    kind === 'heal' ? { kind } : { kind, node: words.parseProcess(line.next(`${kind} P3`)) };
  line.end(kind === 'heal' ? kind : `${kind} P3`);
  return fault;
}

/** `deliver REQUEST P1 -> P2`, `P1 acquire`, `P2 timeout` or `crash P3`. */
export function parseMove(text: string): MovePattern | Fault {
  const line = new Line(text);
  if (line.clause('at') === undefined) return moveOf(line);
  throw new QuorateError('a move of the order has no time. Use "script" or "schedule" for that.');
}

/** `crash P3 at 5`, `partition P1, P2 one-way at 5` or `loss TOKEN P1 -> P2 at 0`. */
export function parseScheduledFault(text: string): ScheduledFault {
  const line = new Line(text);
  const at = line.time('at');
  const move = moveOf(line);
  if (move.kind === 'application' || move.kind === 'host' || move.kind === 'deliver') {
    const place = move.kind === 'application' ? 'script' : 'order';
    throw new QuorateError(`${words.quoted(text)} is not a fault. It belongs under "${place}".`);
  }
  if (at === undefined) throw new QuorateError(`say when, as in ${words.quoted(`${text} at 5`)}.`);
  return { ...move, at } as ScheduledFault;
}
