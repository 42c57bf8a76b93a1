/** Random executions, and happened-before straight from its definition, with no clocks. */
import fc from 'fast-check';
import { createDiagram } from 'quorate';

/** `previous` and `cause` are positions of earlier events, or -1. */
export const executions = fc
  .array(fc.tuple(fc.nat(3), fc.option(fc.nat(100), { freq: 3 })), {
    minLength: 1,
    maxLength: 25,
    size: 'max',
  })
  .map((draws) =>
    draws.map(([process, pick], n) => ({
      process,
      previous: draws.slice(0, n).findLastIndex(([other]) => other === process),
      cause: pick === null || n === 0 ? -1 : pick % n,
    })),
  );

export function happenedBefore(events) {
  const pasts: Set<number>[] = [];
  for (const { previous, cause } of events) {
    const direct = [previous, cause].filter((event) => event >= 0);
    pasts.push(new Set(direct.flatMap((event) => [event, ...pasts[event]])));
  }
  const order = (a, b) => (pasts[b].has(a) ? 'before' : pasts[a].has(b) ? 'after' : 'concurrent');
  return events.map((_, a) => events.map((_, b) => (a === b ? 'equal' : order(a, b))));
}

/** The event at position n is called `e${n}`. */
export function diagramFrom(events, processes = ['P1', 'P2', 'P3', 'P4']) {
  const counts = processes.map(() => 0);
  return createDiagram(
    processes,
    events.map(({ process }, n) => ({ name: `e${n}`, process, index: ++counts[process] })),
    events.flatMap(({ cause, process }, n) =>
      cause < 0 ? [] : [{ send: cause, receive: n, to: process }],
    ),
  );
}
