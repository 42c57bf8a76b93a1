import {
  PROGRESS,
  DETAIL,
  END,
  FROM,
  KIND_OF,
  NEXT,
  SENDS,
  type LocalTransition,
} from '../local/transitions.js';
import { LayerGraph } from '../collections/graph.js';
import type { Model } from '../model/model.js';
import { KIND } from '../model/successors.js';
import type { ProcessModel } from '../local/process-model.js';

/** Past this, the test costs more than it is likely to save. */
const ROUNDS_MAX = 200;

/**
 * Whether the graph of an untimed model may have a cycle, judged from the processes' own small graphs once a
 * search has found all their edges. On a global cycle every process comes back to its state, and
 * every message received is also sent. So strike out each edge that is on no local cycle, or that
 * receives what no remaining edge sends. If none remains, there is no cycle.
 */
export function mayCycle(model: Model): boolean {
  const graph = new LayerGraph(model.budget);
  const records = model.transitions.records.values;
  let edges = model.processes.map((process) =>
    process.transitions.filter((edge) => records[edge + PROGRESS] === 0),
  );
  for (let round = 0, before = Infinity; round < ROUNDS_MAX; round++) {
    const sent = model.processes.map(() => new Set<number>());
    for (const edge of edges.flat()) {
      for (let send = edge + SENDS; send < records[edge + END]; send += 2) {
        sent[records[send]].add(model.inboxes[records[send]].envelopeOf(records[send + 1]).id);
      }
    }
    edges = model.processes.map((process) => {
      const isFed = (edge: LocalTransition): boolean =>
        records[edge + KIND_OF] !== KIND.deliver || sent[process.index].has(records[edge + DETAIL]);
      return onCycles(graph, process, records, edges[process.index].filter(isFed));
    });
    const count = edges.reduce((sum, { length }) => sum + length, 0);
    if (count === 0 || count === before) return count > 0;
    before = count;
  }
  return true;
}

function onCycles(
  graph: LayerGraph,
  { states }: ProcessModel,
  records: Int32Array,
  edges: LocalTransition[],
): LocalTransition[] {
  if (edges.length === 0) return edges;
  edges.sort((a, b) => records[a + FROM] - records[b + FROM]);
  graph.clear();
  for (let state = 0, nth = 0; state < states.length; state++) {
    for (; nth < edges.length && records[edges[nth] + FROM] === state; nth++) {
      graph.addEdge(records[edges[nth] + NEXT]);
    }
    graph.endState();
  }
  const componentOf = new Int32Array(states.length);
  let components = 0;
  for (const members of graph.cyclicComponents()) {
    components++;
    for (const state of members) componentOf[state] = components;
  }
  return edges.filter((edge) => {
    const component = componentOf[records[edge + FROM]];
    return component > 0 && component === componentOf[records[edge + NEXT]];
  });
}
