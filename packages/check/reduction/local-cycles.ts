import {
  ADVANCE,
  DETAIL,
  END,
  FROM,
  KIND_OF,
  NEXT,
  SENDS,
  type Edge,
} from '../model/transitions.js';
import { StageGraph } from '../collections/graph.js';
import type { Model } from '../model/model.js';
import { KIND } from '../model/successors.js';
import type { Site } from '../model/process-model.js';

/** Past this, the test costs more than it is likely to save. */
const ROUNDS_MAX = 200;

/**
 * Whether the global graph may have a cycle, judged from the processes' own small graphs once a
 * search has found all their edges. On a global cycle every process comes back to its phase, and
 * every message received is also sent. So strike out each edge that is on no local cycle, or that
 * receives what no remaining edge sends. If none remains, there is no cycle.
 */
export function mayCycle(model: Model): boolean {
  // A tick is no process's edge.
  if (model.timed) return true;
  const graph = new StageGraph(model.allowance);
  const records = model.edges.records.values;
  let edges = model.sites.map((site) => site.edges.filter((edge) => records[edge + ADVANCE] === 0));
  for (let round = 0, before = Infinity; round < ROUNDS_MAX; round++) {
    const sent = model.sites.map(() => new Set<number>());
    for (const edge of edges.flat()) {
      for (let send = edge + SENDS; send < records[edge + END]; send += 2) {
        sent[records[send]].add(records[send + 1]);
      }
    }
    edges = model.sites.map((site) => {
      const isFed = (edge: Edge): boolean =>
        records[edge + KIND_OF] !== KIND.deliver || sent[site.index].has(records[edge + DETAIL]);
      return onCycles(graph, site, records, edges[site.index].filter(isFed));
    });
    const count = edges.reduce((sum, { length }) => sum + length, 0);
    if (count === 0 || count === before) return count > 0;
    before = count;
  }
  return true;
}

function onCycles(graph: StageGraph, { phases }: Site, records: Int32Array, edges: Edge[]): Edge[] {
  if (edges.length === 0) return edges;
  edges.sort((a, b) => records[a + FROM] - records[b + FROM]);
  graph.clear();
  for (let phase = 0, nth = 0; phase < phases.length; phase++) {
    for (; nth < edges.length && records[edges[nth] + FROM] === phase; nth++) {
      graph.addEdge(records[edges[nth] + NEXT]);
    }
    graph.endState();
  }
  const componentOf = new Int32Array(phases.length);
  let components = 0;
  for (const members of graph.cyclicComponents()) {
    components++;
    for (const phase of members) componentOf[phase] = components;
  }
  return edges.filter((edge) => {
    const component = componentOf[records[edge + FROM]];
    return component > 0 && component === componentOf[records[edge + NEXT]];
  });
}
