/** Monitors remember the history of a run. A `rising` property is judged by one, too. */
import {
  messageOf,
  processName,
  QuorateError,
  type Id,
  type Message,
  type Monitor,
  type MonitorStates,
  type ObservedEvent,
  type ProcessView,
  type Property,
  type Setup,
} from '../../core/index.js';

/** The highest value shown so far, and the first one that was not above it. */
export type Rise = { highest: number | null; fall?: { node: Id; value: number } };

/** The name of a `rising` property's monitor, and the type of the event that it hears. */
export const riseName = ({ name }: Property): string => `rising ${name}`;

const riseMonitor = (type: string): Monitor<Rise> => ({
  initial: { highest: null },
  on: {
    [type]: (rise, { node, value }: ObservedEvent & { value: number }) => {
      if (rise.fall) return rise;
      return value > (rise.highest ?? -Infinity)
        ? { highest: value }
        : { ...rise, fall: { node, value } };
    },
  },
});

function shownBy(view: ProcessView | undefined, property: Property): number | undefined {
  const value = view && !view.crashed ? property.rising!(view) : undefined;
  if (value === undefined || Number.isFinite(value)) return value;
  throw new QuorateError(
    `The property "${property.name}" gives ${String(value)} for ${processName(view!.id)}, but "rising" must give a number, or undefined for none.`,
  );
}

const CRASH: Message = { type: 'crash' };

/** All the monitors of a scenario. Each section has its own states of them. */
export class Monitors {
  readonly initial: MonitorStates;
  readonly rising: readonly Property[];
  /** The monitors that hear each type of event. */
  private readonly listeners = new Map<string, [name: string, monitor: Monitor][]>();

  constructor({ algorithm, properties }: Setup) {
    this.rising = properties.filter(({ rising }) => rising);
    const all = [
      ...Object.entries(algorithm.monitors ?? {}),
      ...this.rising
        .map(riseName)
        .map((name): [string, Monitor] => [name, riseMonitor(name) as Monitor]),
    ];
    this.initial = Object.fromEntries(all.map(([name, { initial }]) => [name, initial]));
    for (const entry of all) {
      for (const type in entry[1].on)
        this.listeners.set(type, [...(this.listeners.get(type) ?? []), entry]);
    }
  }

  get isEmpty(): boolean {
    return this.listeners.size === 0;
  }

  /** What monitors hear of a step: first the application's event, if any, and then the outputs. */
  ofStep(node: Id, request: Message | undefined, outputs: readonly Message[]): ObservedEvent[] {
    const heard = (request ? [request, ...outputs] : outputs).filter(({ type }) =>
      this.listeners.has(type),
    );
    return heard.map((event) => ({ ...event, node }));
  }

  ofCrash(node: Id): ObservedEvent[] {
    return this.ofStep(node, CRASH, []);
  }

  /** What they hear of a whole move: the new values of `rising` properties. */
  ofChange(before: ProcessView | undefined, after: ProcessView | undefined): ObservedEvent[] {
    const events: ObservedEvent[] = [];
    for (const property of this.rising) {
      const value = shownBy(after, property);
      if (value === undefined || value === shownBy(before, property)) continue;
      events.push({ type: riseName(property), node: after!.id, value });
    }
    return events;
  }

  observe(states: MonitorStates, event: ObservedEvent): MonitorStates {
    const next = { ...states };
    for (const [name, { on }] of this.listeners.get(event.type)!) {
      try {
        next[name] = on[event.type](states[name], event);
        if (next[name] === undefined) throw new Error('it returned no state');
      } catch (cause) {
        throw new QuorateError(
          `The monitor "${name}" failed on ${event.type}: ${messageOf(cause)}`,
          { cause },
        );
      }
    }
    return next;
  }
}
