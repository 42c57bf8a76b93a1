/**
 * The states in which a fair run may stay for ever, by the method of Emerson and Lei. Such a run
 * meets each condition of fairness again and again, so whatever cannot be reached from a place where
 * one is met is struck out, until nothing changes. What is left has every fair cycle.
 */
import { KIND } from '../model/successors.js';
import type { Coroutine } from '../time-slicing.js';
import { NOTHING, type Diagram } from './diagrams.js';
import type { Edge, SymbolicGraph } from './graph.js';

/** The edges that count as one action, and those that settle it. */
interface Action {
  readonly pending: readonly Edge[];
  readonly taken: readonly Edge[];
  /** For a delivery: the edges that send its message. */
  readonly sources?: readonly Edge[];
}

/** `edges` are all but the faults. */
export function* fairStates(
  graph: SymbolicGraph,
  states: Diagram,
  edges: readonly Edge[],
): Coroutine<Diagram> {
  const { diagrams } = graph;
  const actions = actionsOf(edges);
  const after = function* (chosen: readonly Edge[]): Coroutine<Diagram> {
    return diagrams.intersection(states, yield* graph.successors(states, chosen));
  };
  for (let before = NOTHING; before !== states;) {
    before = states;
    for (const { pending, taken, sources } of actions) {
      const disabled = yield* graph.disabled(states, pending);
      const met = diagrams.union(disabled, yield* after(taken));
      states = yield* graph.reachable(met, edges, states);
      if (!sources) continue;
      // A channel holds only so many copies, so a message that is delivered for ever is sent for ever.
      const fed = yield* graph.reachable(yield* after(sources), edges, states);
      states = diagrams.union(disabled, fed);
    }
    states = yield* after(edges);
  }
  return states;
}

function actionsOf(edges: readonly Edge[]): Action[] {
  const groups = new Map<string, Edge[]>();
  for (const edge of edges) {
    const { process, kind, peer, detail } = edge.move;
    const key = `${process} ${kind} ${peer} ${detail}`;
    groups.set(key, [...(groups.get(key) ?? []), edge]);
  }
  return [...groups.values()].map((pending): Action => {
    const { process, kind, peer, detail } = pending[0].move;
    if (kind === KIND.timeout)
      return {
        pending,
        taken: edges.filter(({ move }) => move.process === process && move.endsTimer),
      };
    if (kind !== KIND.deliver) return { pending, taken: pending };
    const sources = edges.filter(
      ({ move }) => move.process === peer && move.sends[process] & detail!,
    );
    return { pending, taken: pending, sources };
  });
}
