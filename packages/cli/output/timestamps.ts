/** A diagram's timestamps, and the answers to questions about its events, as text and as JSON. */
import { eventAddress, type Diagram } from '../../core/causality/diagram.js';
import type { Causality } from '../../core/causality/causality.js';
import type { Order } from '../../core/causality/clocks.js';
import { counted, table, wrap } from './output.js';

export interface Questions {
  pair?: [number, number];
  selected?: number;
}

type Namer = (event: number) => string;

/** Events go by their names where those are distinct words, and otherwise by their addresses. */
function namerOf(diagram: Diagram): Namer {
  const names = diagram.events.map(({ name }) => name);
  const byName = !names.some((name) => /\s/.test(name)) && new Set(names).size === names.length;
  return (event) => (byName ? names[event] : eventAddress(diagram, event));
}

const byProcess = ({ events }: Diagram): number[] =>
  [...events.keys()].sort((a, b) => events[a].process - events[b].process);

function coneOf(causality: Causality, selected: number, name: Namer): Record<string, string[]> {
  const all = causality.totalOrder();
  const those = (order: Order): string[] =>
    all.filter((event) => causality.compare(event, selected) === order).map(name);
  return { past: those('before'), future: those('after'), concurrent: those('concurrent') };
}

const vectorText = (causality: Causality, event: number): string =>
  `(${causality.vector(event).join(',')})`;

function eventTable(causality: Causality, shown: number[]): string[] {
  const { diagram } = causality;
  const rows = shown.map((event) => [
    eventAddress(diagram, event),
    String(causality.lamport(event)),
    vectorText(causality, event),
    diagram.events[event].name.replace(/\s+/g, ' '),
  ]);
  return table([['event', 'Lamport', 'vector', 'name'], ...rows], [1]);
}

function comparison(causality: Causality, [a, b]: [number, number], name: Namer): string {
  const sentences: Record<Order, string> = {
    before: `${name(a)} happened before ${name(b)}.`,
    after: `${name(b)} happened before ${name(a)}.`,
    concurrent: `${name(a)} and ${name(b)} are concurrent: neither happened before the other.`,
    equal: `Both are the same event, ${name(a)}.`,
  };
  return wrap(sentences[causality.compare(a, b)]);
}

/** With a question, only its answer and the events in it. */
export function timestampsText(causality: Causality, { pair, selected }: Questions): string {
  const { diagram } = causality;
  const { processes, events, messages } = diagram;
  const name = namerOf(diagram);
  const parts: string[][] = [];
  if (pair) parts.push([comparison(causality, pair, name)], eventTable(causality, pair));
  if (selected !== undefined) {
    const lists = Object.entries(coneOf(causality, selected, name)).map(([title, names]) =>
      wrap(`${title} (${names.length}): ${names.join(' ')}`, 2),
    );
    parts.push(eventTable(causality, [selected]), lists);
  }
  if (parts.length === 0) {
    const sizes = `${counted(events.length, 'event')} and ${counted(messages.length, 'message')}`;
    const lanes = `${counted(processes.length, 'process', 'processes')}: ${processes.join(', ')}`;
    const order = causality.totalOrder().map(name).join(' ');
    parts.push([wrap(`${sizes} at ${lanes}`, 2)], eventTable(causality, byProcess(diagram)));
    parts.push([wrap(`Total order: ${order}`, 2)]);
  }
  return `${parts.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

/** One event to a line. */
export function timestampsJson(
  causality: Causality,
  { pair, selected }: Questions,
  facts: object = {},
): string {
  const { diagram } = causality;
  const { processes, events } = diagram;
  const name = namerOf(diagram);
  const rows = byProcess(diagram).map((event) =>
    JSON.stringify({
      name: events[event].name,
      process: processes[events[event].process],
      index: events[event].index,
      lamport: causality.lamport(event),
      vector: causality.vector(event),
    }),
  );
  const fields = {
    processes,
    ...facts,
    ...(pair && { compare: { events: pair.map(name), order: causality.compare(...pair) } }),
    ...(selected !== undefined && {
      select: { event: name(selected), ...coneOf(causality, selected, name) },
    }),
    totalOrder: causality.totalOrder().map(name),
  };
  const head = Object.entries(fields).map(([key, value]) => `"${key}": ${JSON.stringify(value)},`);
  return `{\n  ${head.join('\n  ')}\n  "events": [\n    ${rows.join(',\n    ')}\n  ]\n}\n`;
}
