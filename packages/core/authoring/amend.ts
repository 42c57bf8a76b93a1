import type { Chart, RuleNames, ProtocolTypes, State } from './chart.js';

type Removable<Table> = { [Key in keyof Table]?: Table[Key] | null };

/** What differs in a state. `null` removes an event's or a delay's transitions. */
type Amendment<S extends ProtocolTypes, N extends RuleNames> = Omit<
  State<S, N>,
  'states' | 'on' | 'after'
> & {
  states?: Record<string, Amendment<S, N>>;
  on?: Removable<NonNullable<State<S, N>['on']>>;
  after?: Removable<NonNullable<State<S, N>['after']>>;
};

type Table = Record<string, unknown>;
type Node = Table & { states?: Record<string, Node>; on?: Table; after?: Table };

function merge(state: Node, changes: Node): Node {
  const merged = { ...state, ...changes };
  for (const key of ['on', 'after'] as const) {
    if (!changes[key]) continue;
    const entries = Object.entries({ ...state[key], ...changes[key] });
    merged[key] = Object.fromEntries(entries.filter(([, transitions]) => transitions !== null));
  }
  if (changes.states) merged.states = { ...state.states };
  for (const [name, child] of Object.entries(changes.states ?? {})) {
    merged.states![name] = merge(state.states?.[name] ?? {}, child);
  }
  return merged;
}

/**
 * Makes a variant of a chart. Write only what differs. The transitions that you give for an event
 * replace all the old ones for that event.
 *
 * @example amend(chart, { id: 'deaf', states: { idle: { on: { REQUEST: null } } } })
 */
export function amend<S extends ProtocolTypes, N extends RuleNames>(
  chart: Chart<S, N>,
  changes: NoInfer<Amendment<S, N>>,
): Chart<S, N> {
  return merge(chart as Node, changes as Node) as Chart<S, N>;
}
