/** `rising`, `step` and `leadsTo` speak of the history of a run, so a monitor judges each of them. */
import {
  including,
  processName,
  QuorateError,
  without,
  type Id,
  type Message,
  type Monitor,
  type ObservedEvent,
  type ProcessView,
  type Property,
} from '../../core/index.js';

/** What a move has done to one process. `event` is absent if its machine took none. */
export interface Change {
  readonly before: ProcessView | undefined;
  readonly after: ProcessView;
  readonly event: Message | undefined;
}

/** The highest value shown so far, and the first one that was not above it. */
export type Rise = { highest: number | null; fall?: { node: Id; value: number } };

export interface HistoryMonitor extends Monitor {
  /** Its name, and the type of the event that it hears. */
  readonly name: string;
  /** What it hears of a change to a live process, if anything. */
  valueOf(change: Change): number | boolean | undefined;
}

export function toBoolean({ name }: Property, answer: unknown): boolean {
  if (typeof answer === 'boolean') return answer;
  if (typeof (answer as PromiseLike<unknown>)?.then !== 'function') return Boolean(answer);
  throw new QuorateError(`The property "${name}" gives a promise, but must answer at once.`);
}

const isLive = (view: ProcessView | undefined): view is ProcessView =>
  view !== undefined && !view.crashed;

function riseMonitor(name: string, property: Property): HistoryMonitor {
  const shownBy = (view: ProcessView | undefined): number | undefined => {
    const value = isLive(view) ? property.rising!(view) : undefined;
    if (value === undefined || Number.isFinite(value)) return value;
    throw new QuorateError(
      `The property "${property.name}" gives ${String(value)} for ${processName(view!.id)}, but "rising" must give a number, or undefined for none.`,
    );
  };
  const rule = (rise: Rise, { node, value }: ObservedEvent & { value: number }): Rise => {
    if (rise.fall) return rise;
    const rises = value > (rise.highest ?? -Infinity);
    return rises ? { highest: value } : { ...rise, fall: { node, value } };
  };
  return {
    name,
    initial: { highest: null },
    on: { [name]: rule },
    valueOf({ before, after }) {
      const value = shownBy(after);
      return value === undefined || value === shownBy(before) ? undefined : value;
    },
  };
}

/** Its state is the list of the processes that have taken a wrong step. */
const stepMonitor = (name: string, property: Property): HistoryMonitor => ({
  name,
  initial: [],
  on: { [name]: (culprits: Id[], { node }) => including(culprits, node) },
  valueOf: ({ before, after, event }) =>
    before && event && !toBoolean(property, property.step!(before, after, event))
      ? true
      : undefined,
});

/** Its state is the list of the live processes for which `from` has been true, and `to` not since. */
function leadsToMonitor(name: string, property: Property): HistoryMonitor {
  const { from, to } = property.leadsTo!;
  const waits = (view: ProcessView | undefined): boolean | undefined => {
    if (!isLive(view)) return undefined;
    return toBoolean(property, to(view)) ? false : toBoolean(property, from(view)) || undefined;
  };
  return {
    name,
    initial: [],
    on: {
      [name]: (waiting: Id[], { node, value }) => (value ? including : without)(waiting, node),
      crash: (waiting: Id[], { node }) => without(waiting, node),
    },
    valueOf({ before, after }) {
      const value = waits(after);
      return value === waits(before) ? undefined : value;
    },
  };
}

export function historyMonitorOf(property: Property): HistoryMonitor | undefined {
  if (property.rising) return riseMonitor(`rising ${property.name}`, property);
  if (property.step) return stepMonitor(`step ${property.name}`, property);
  return property.leadsTo && leadsToMonitor(`leadsTo ${property.name}`, property);
}
