/** What must be remembered of one object's calls and returns, as canonical JSON. */
import type { Id, Message } from '../contract.js';
import { canonicalJson } from '../json.js';
import {
  ConfigurationSearch,
  simplify,
  type Configuration,
  type OpenCall,
} from './configurations.js';
import type { SequentialModel } from './models.js';

/** A call or a return. `call` tells apart the calls that one process has open at once. */
export type HistoryEvent = Message & { readonly node: Id; readonly call?: string | number };

type Call = OpenCall & { event: HistoryEvent };

/** A call, and what it returned as JSON text. */
export type Completed = { event: HistoryEvent; result: string };

export type ObjectHistory = {
  /** Sorted, so that the order in which they began makes no difference. */
  calls: Call[];
  configurations: Configuration[];
  /** The latest operation whose return ruled out a state. It is kept only to explain a conflict. */
  decisive: Completed | null;
};

/** A return that no order of the operations explains. */
export type Conflict = Completed & {
  /** What the call could have returned. */
  allowed: string[];
  decisive: Completed | null;
  open: HistoryEvent[];
};

export const emptyHistory = ({ initial }: SequentialModel): ObjectHistory => ({
  calls: [],
  configurations: [{ state: canonicalJson(initial), applied: [], results: [] }],
  decisive: null,
});

/** The position of the call that a return answers, or −1. */
export const indexOfCall = ({ calls }: ObjectHistory, { node, call }: HistoryEvent): number =>
  calls.findIndex(
    ({ event, abandoned }) => !abandoned && event.node === node && event.call === call,
  );

export function withCall(
  model: SequentialModel,
  history: ObjectHistory,
  call: Call,
): ObjectHistory {
  if (call.abandoned && model.readOnly?.includes(call.event.type)) return history;
  const index = history.calls.findLastIndex(({ event }) => event.node <= call.event.node) + 1;
  const calls = history.calls.toSpliced(index, 0, call);
  const search = new ConfigurationSearch(model, calls);
  const configurations = history.configurations.map(({ state, applied, results }) =>
    search.observe({
      state,
      applied: applied.toSpliced(index, 0, false),
      results: results.toSpliced(index, 0, []),
    }),
  );
  return { ...history, calls, configurations };
}

/** The call at `index` will never return. */
export function withAbandoned(
  model: SequentialModel,
  history: ObjectHistory,
  index: number,
): ObjectHistory {
  const { event } = history.calls[index];
  const abandoned = {
    ...history,
    calls: history.calls.with(index, { event, abandoned: true }),
    configurations: history.configurations.map((configuration) => ({
      ...configuration,
      results: configuration.results.with(index, []),
    })),
  };
  return forget(abandoned, model.readOnly?.includes(event.type) ? index : undefined);
}

export function withReturn(
  model: SequentialModel,
  history: ObjectHistory,
  index: number,
  result: string,
): ObjectHistory | Conflict {
  const { event } = history.calls[index];
  const expand = (expected: string | undefined): Configuration[] => {
    const search = new ConfigurationSearch(model, history.calls.with(index, { event, expected }));
    return search.expand(
      history.configurations.map((configuration) => {
        const results = configuration.results[index].filter((one) => one === (expected ?? one));
        return search.observe({
          ...configuration,
          results: configuration.results.with(index, results),
        });
      }),
      index,
    );
  };
  const configurations = expand(result).filter(({ results }) => results[index].length > 0);
  if (configurations.length === 0) {
    const allowed = new Set(expand(undefined).flatMap(({ results }) => results[index]));
    const open = history.calls.toSpliced(index, 1).map((call) => call.event);
    return { event, result, allowed: [...allowed].sort(), decisive: history.decisive, open };
  }
  const states = new Set(configurations.map(({ state }) => state));
  const isDecisive = history.configurations.some(({ state }) => !states.has(state));
  const decisive = isDecisive ? { event, result } : history.decisive;
  return forget({ calls: history.calls, configurations, decisive }, index);
}

/** Drops the call at `index`, and each abandoned call that has certainly taken effect. */
function forget(history: ObjectHistory, index: number | undefined): ObjectHistory {
  const kept = history.calls.map(
    ({ abandoned }, at) =>
      at !== index && !(abandoned && history.configurations.every(({ applied }) => applied[at])),
  );
  const keep = <Item>(items: Item[]): Item[] => items.filter((_, at) => kept[at]);
  const calls = keep(history.calls);
  const configurations = history.configurations.map(({ state, applied, results }) => ({
    state,
    applied: keep(applied),
    results: keep(results),
  }));
  return { ...history, calls, configurations: simplify(configurations, calls) };
}
