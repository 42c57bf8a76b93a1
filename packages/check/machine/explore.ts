/** Goes deep into a machine that is too large to search, by always going on from what has been seen least. */
import { stateName } from '../../core/index.js';
import type { Model } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import { pathThrough, type Path } from '../search/paths.js';
import type { Coroutine } from '../time-slicing.js';

/** Each of these makes a step dearer, and adds little once there are many. */
const CHILDREN_MAX = 10;
const TIMERS_MAX = 4;

interface Visit {
  readonly state: Int32Array;
  readonly parent: Visit | undefined;
  /** In how many keys its context differs from the first that had the same active states. */
  readonly distance: number;
}

/** The states that have the same active states, in the machine and in its children. */
interface Group {
  readonly context: Record<string, unknown>;
  readonly open: Visit[];
  expanded: number;
}

/** Takes turns between the oldest state and the most unusual one, since a guard may need several keys at once. */
function takeFrom(group: Group): Visit {
  const { open } = group;
  const farthest = open.reduce(
    (best, { distance }, nth) => (distance > open[best].distance ? nth : best),
    0,
  );
  return open.splice(group.expanded++ % 3 === 0 ? 0 : farthest, 1)[0];
}

function pathTo(visit: Visit, model: Model): Path {
  const states: Int32Array[] = [];
  for (let at: Visit | undefined = visit; at; at = at.parent) states.push(at.state);
  return pathThrough(states.reverse(), model);
}

/** Expands so many states, and gives a path to an unsafe one if it meets any. The model keeps what was reached. */
export function* explore(model: Model, statesMax: number): Coroutine<Path | undefined> {
  const seen = new Set<string>();
  const groups = new Map<string, Group>();
  const reach = (state: Int32Array, parent?: Visit): Visit[] => {
    if (seen.size === seen.add(state.join()).size) return [];
    const [{ snapshot, children = [] }] = model.stateOf(state, 0).locals;
    const context = snapshot.context ?? {};
    const values = [snapshot, ...children.map((child) => child.snapshot)].map(({ value }) =>
      stateName(value ?? {}),
    );
    const key = [...new Set(values)].sort().join();
    const group = groups.get(key) ?? { context, open: [], expanded: 0 };
    const distance = Object.keys(context).filter(
      (name) => context[name] !== group.context[name],
    ).length;
    const visit = { state, parent, distance };
    const isCrowded =
      children.length > CHILDREN_MAX || model.stateOf(state, 0).clocks.length > TIMERS_MAX;
    if (snapshot.status === 'active' && !isCrowded)
      groups.set(key, group).get(key)!.open.push(visit);
    return [visit];
  };
  for (const start of model.startsWithinBounds()) reach(start);
  for (let count = 0; count < statesMax; count++) {
    const [group] = [...groups.values()]
      .filter(({ open }) => open.length > 0)
      .sort((a, b) => a.expanded - b.expanded);
    if (!group) break;
    const parent = takeFrom(group);
    const successors = model.expand(parent.state);
    const moves = [...Array(successors.count).keys()].filter(
      (move) => successors.progress(move) !== OUT_OF_BOUNDS,
    );
    const visits = moves.flatMap((move) => reach(successors.state(move).slice(), parent));
    const unsafe = visits.find(({ state }) => model.isUnsafe(state));
    if (unsafe) return pathTo(unsafe, model);
    yield;
  }
  return undefined;
}
