/** Typed diagrams: each process's events in order, and the messages between them. */
import { z } from 'zod';
import { createDiagram, CycleError } from '../core/causality/diagram.js';
import type { Diagram, DiagramEvent, DiagramMessage } from '../core/causality/diagram.js';
import { canonicalProcess } from '../core/causality/causality.js';
import { suggest } from '../core/errors.js';
import { checkLimit, readDocument, type Document } from './document.js';
import { LIMITS } from './limits.js';

const ARROW = /-{1,2}>|→|⟶/;

const tidy = (name: string): string => name.replace(/\s+/g, ' ').trim().normalize();

/** YAML reads `a, b, c` without brackets as text, and an empty value too. Both mean a list here. */
const listOf = (value: unknown): unknown =>
  typeof value === 'string' ? value.split(',').filter((item) => item.trim()) : value;

/** `a b c` could be three events, or one with spaces in its name. */
const eventList = z
  .unknown()
  .refine((value) => typeof value !== 'string' || !/^[^, ]+ [^,]+$/.test(tidy(value)), {
    message: 'Put commas between the events, or brackets round one whose name has spaces.',
  })
  .transform(listOf)
  .pipe(z.array(z.string()));

const schema = z.strictObject({
  processes: z.record(z.string(), eventList),
  messages: z.preprocess(listOf, z.array(z.string())).default([]),
});
type Typed = Document<z.output<typeof schema>>;

/** A vector's first counter is P1's wherever P1 is written. Other names keep their order. */
function inOrder(keys: string[]): string[] {
  const idOf = (key: string): number => Number(/^P(\d+)$/.exec(canonicalProcess(tidy(key)))?.[1]);
  return keys.map(idOf).some(Number.isNaN) ? keys : keys.toSorted((a, b) => idOf(a) - idOf(b));
}

function readEvents(document: Typed, file: string): Pick<Diagram, 'processes' | 'events'> {
  const keys = document.keysOf(['processes']);
  checkLimit(file, keys.length, LIMITS.processes, 'processes');
  if (keys.length === 0) throw document.error(['processes'], 'Give a process, as in "P1: [a, b]".');
  const processes: string[] = [];
  const events = new Map<string, DiagramEvent>();
  for (const key of inOrder(keys)) {
    const path = ['processes', key];
    const name = canonicalProcess(tidy(key));
    if (name === '' || !Object.hasOwn(document.value.processes, key)) {
      throw document.error(path, `A process cannot be called "${key}".`);
    }
    if (processes.includes(name)) throw document.error(path, `${name} is given twice. Keep one.`);
    const process = processes.push(name) - 1;
    document.value.processes[key].map(tidy).forEach((event, position) => {
      const refuse = (message: string): never => {
        throw document.error([...path, position], message);
      };
      const other = events.get(event);
      if (event === '') refuse(`Event ${position + 1} of ${name} has no name.`);
      if (ARROW.test(event)) refuse(`"${event}" is a message. Put it under "messages".`);
      if (other)
        refuse(`"${event}" is already an event of ${processes[other.process]}. Rename one.`);
      events.set(event, { name: event, process, index: position + 1 });
    });
  }
  return { processes, events: [...events.values()] };
}

function readMessages(
  document: Typed,
  processes: string[],
  events: DiagramEvent[],
): DiagramMessage[] {
  const positions = new Map(events.map(({ name }, position) => [name, position]));
  const receipts = new Map<string, string>();
  const senders = new Map<number, string>();
  return document.value.messages.map((text, position) => {
    const refuse = (message: string): never => {
      throw document.error(['messages', position], message);
    };
    const ends = text.split(ARROW).map(tidy);
    if (ends.length !== 2 || ends.includes('')) {
      refuse(`"${tidy(text)}" is not a message. Write one send and its receipt, as in "b -> e".`);
    }
    const [send, receive] = ends.map(
      (name) =>
        positions.get(name) ??
        refuse(`There is no event "${name}". ${suggest(name, [...positions.keys()])}`),
    );
    const to = events[receive].process;
    const [first, sender] = [receipts.get(`${send} ${to}`), senders.get(receive)];
    if (first !== undefined) {
      const where = first === ends[1] ? `at "${first}"` : `at "${first}" and at "${ends[1]}"`;
      refuse(`${processes[to]} receives the message of "${ends[0]}" twice, ${where}. Keep one.`);
    }
    if (sender !== undefined) {
      refuse(`"${ends[1]}" already receives from "${sender}". Give each receipt its own event.`);
    }
    receipts.set(`${send} ${to}`, ends[1]);
    senders.set(receive, ends[0]);
    return { send, receive, to };
  });
}

/**
 * Reads a typed diagram from YAML or JSON.
 *
 * @example readDiagram('{ processes: { P1: [a, b], P2: [c] }, messages: [a -> c] }', 'two.yaml')
 */
export function readDiagram(text: string, file: string): Diagram {
  const document = readDocument(text, file, schema, { textOnly: true });
  const { processes, events } = readEvents(document, file);
  const messages = readMessages(document, processes, events);
  try {
    return createDiagram(processes, events, messages);
  } catch (error) {
    if (!(error instanceof CycleError)) throw error;
    const next = new Map(error.cycle.map((event, n, all) => [event, all[(n + 1) % all.length]]));
    const last = messages.findLastIndex(
      ({ send, receive = send }) => next.get(events[send]) === events[receive],
    );
    throw document.error(['messages', last], `${error.message} Turn round or remove a message.`);
  }
}
