/** A deliberately plain model checker for mutexes: whole states as JSON, and no shortcuts. */
import {
  initialTransition,
  transition,
  type AnyMachineSnapshot,
  type AnyStateMachine,
} from 'xstate';

export interface Problem {
  requests: number[];
  faults: { loss: number; duplicate: number; crash: number; reorder: boolean };
}

interface State {
  /** Null once crashed. */
  locals: (AnyMachineSnapshot | null)[];
  jobsDone: number[];
  /** By sender and receiver: the types of the messages. */
  channels: string[][][];
  left: Problem['faults'];
}

/** `action` names a move for fairness. A fault has none. */
type Move = { action?: string; next: State };

const copy = (state: State): State => ({
  ...structuredClone({ ...state, locals: [] }),
  locals: [...state.locals],
});
const has = (local: AnyMachineSnapshot | null, tag: string) => local?.hasTag(tag) === true;

function movesOf(machine: AnyStateMachine, { requests, faults }: Problem, state: State): Move[] {
  const moves: Move[] = [];
  const add = (action: string | undefined, change: (next: State) => void) => {
    const next = copy(state);
    change(next);
    if (faults.reorder) next.channels.flat().forEach((channel) => channel.sort());
    moves.push({ action, next });
  };
  const give = (next: State, p: number, event: { type: string; from?: number }) => {
    const [local, effects] = transition(machine, next.locals[p]!, event);
    next.locals[p] = local;
    for (const { params } of effects) {
      const { to, message } = (params as { event: { to: number; message: { type: string } } })
        .event;
      if (next.locals[to - 1]) next.channels[p][to - 1].push(message.type);
    }
    // A release is moot once the process is idle by itself.
    if (next.jobsDone[p] % 2 === 1 && has(local, 'idle')) next.jobsDone[p]++;
  };
  state.locals.forEach((local, p) => {
    if (!local) return;
    const type = state.jobsDone[p] % 2 === 0 ? 'acquire' : 'release';
    if (state.jobsDone[p] < 2 * requests[p] && has(local, type === 'acquire' ? 'idle' : 'held')) {
      add(`job ${p}`, (next) => (next.jobsDone[p]++, give(next, p, { type })));
    }
    state.channels.forEach((row, from) => {
      row[p].slice(0, faults.reorder ? Infinity : 1).forEach((type, at) => {
        add(`${type} ${from} ${p}`, (next) => {
          next.channels[from][p].splice(at, 1);
          give(next, p, { type, from: from + 1 });
        });
        if (state.left.loss)
          add(undefined, (next) => (next.left.loss--, next.channels[from][p].splice(at, 1)));
        if (!state.left.duplicate) return;
        add(
          undefined,
          (next) => (next.left.duplicate--, next.channels[from][p].splice(at, 0, type)),
        );
      });
    });
    if (!state.left.crash) return;
    add(undefined, (next) => {
      next.left.crash--;
      next.locals[p] = null;
      for (const row of next.channels) row[p] = [];
    });
  });
  return moves;
}

export interface PlainResult {
  states: number;
  /** Depths of the nearest such states. */
  unsafe?: number;
  stuck?: number;
  starves: boolean;
  enters: boolean;
}

/** Gives nothing if there are more states than `statesMax`. */
export function plainSearch(machine: AnyStateMachine, problem: Problem, statesMax: number) {
  const members = problem.requests.map((_, index) => index + 1);
  const first: State = {
    locals: members.map((id) => initialTransition(machine, { id, members })[0]),
    jobsDone: members.map(() => 0),
    channels: members.map(() => members.map(() => [])),
    left: problem.faults,
  };
  const keyOf = (state: State) =>
    JSON.stringify(
      { ...state, locals: state.locals.map((l) => l && [l.value, l.context]) },
      (key, value) => (key === 'left' ? [value.loss, value.duplicate, value.crash] : value),
    );
  const indexes = new Map([[keyOf(copy(first)), 0]]);
  const nodes = [{ state: first, depth: 0, edges: [] as { action: string; to: number }[] }];
  for (const node of nodes) {
    if (nodes.length > statesMax) return undefined;
    for (const { action, next } of movesOf(machine, problem, node.state)) {
      const key = keyOf(next);
      if (!indexes.has(key))
        indexes.set(key, nodes.push({ state: next, depth: node.depth + 1, edges: [] }) - 1);
      if (action) node.edges.push({ action, to: indexes.get(key)! });
    }
  }
  const count = (index: number, tag: string) =>
    nodes[index].state.locals.filter((l) => has(l, tag)).length;
  const reach = nodes.map(({ edges }) => {
    const reached = new Set(edges.map(({ to }) => to));
    for (const index of reached) for (const { to } of nodes[index].edges) reached.add(to);
    return reached;
  });
  const isOnFairCycle = (index: number) => {
    const component = [...reach[index]].filter((other) => reach[other].has(index));
    const isServed = ({ action }: { action: string }) =>
      component.some((member) => {
        const edges = nodes[member].edges.filter((edge) => edge.action === action);
        return edges.length === 0 || edges.some(({ to }) => reach[to].has(index));
      });
    return component.length > 0 && nodes[index].edges.every(isServed);
  };
  return {
    states: nodes.length,
    unsafe: nodes.find((_, index) => count(index, 'held') > 1)?.depth,
    stuck: nodes.find(({ edges }, index) => edges.length === 0 && count(index, 'wanting') > 0)
      ?.depth,
    starves: nodes.some((_, index) => count(index, 'wanting') > 0 && isOnFairCycle(index)),
    enters: nodes.some((_, index) => count(index, 'held') > 0),
  } satisfies PlainResult;
}
