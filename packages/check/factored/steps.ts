/**
 * A state is a vector: a number for the active states of each independent region, and one for the
 * value of each context key. XState is asked for a step only once for each combination of the parts
 * that the step reads, and a decision tree for each event remembers the answers.
 */
import type {
  AnyMachineSnapshot,
  AnyStateNode,
  AnyTransitionDefinition,
  StateValueMap,
} from 'xstate';
import type { Message, ProcessInput } from '../../core/index.js';
import { Host, type Program } from '../../semantics/index.js';
import { historyText } from '../cache/children-text.js';
import { exactJson, hasText } from '../cache/exact-json.js';
import { impurityProbe } from '../cache/purity.js';
import type { ResourceBudget } from '../limits.js';
import { decline, hasTransitionFor, TrackedMachine } from './tracking.js';

/** An inner node tests one part of the vector. A leaf has `part` -1, and pairs of a part and its new number. */
interface Decision {
  part: number;
  branches: Decision[] | undefined;
  writes: readonly number[] | undefined;
}

/** A step is computed twice at first, and then now and again, to notice an impure machine. */
const AUDITS_AT_FIRST = 200;
const AUDIT_INTERVAL = 32;
const BYTES = { value: 200, control: 800, character: 6, step: 200 } as const;

const unknown = (): Decision => ({ part: -1, branches: undefined, writes: undefined });
const UNHANDLED: readonly number[] = [];

/** Numbers the values that one part of the vector takes. */
class Values<Value> {
  readonly list: Value[] = [];
  readonly texts: string[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(private readonly added: (text: string) => void) {}

  numberOf(text: string, value: Value): number {
    let number = this.numbers.get(text);
    if (number === undefined) {
      this.numbers.set(text, (number = this.list.push(value) - 1));
      this.texts.push(text);
      this.added(text);
    }
    return number;
  }
}

export class FactoredSteps {
  readonly events: readonly Message[];
  readonly initial: Int32Array;
  readonly taken = new Set<AnyTransitionDefinition>();
  readonly tracked: TrackedMachine;
  /** How many context values have been found, and the length of their texts. */
  readonly found = { values: 0, characters: 0 };
  private readonly host: Host;
  private readonly regions: readonly AnyStateNode[] | undefined;
  /** For each region, or for the whole chart: a snapshot in which it has each of its values. */
  private readonly controls: Values<AnyMachineSnapshot>[];
  private readonly keys: readonly string[];
  private readonly values: Values<unknown>[];
  private readonly trees: Decision[];
  /** By event, the regions that have a transition for it. */
  private readonly listeners: number[][];
  private readonly combined = new Map<string, AnyMachineSnapshot>();
  private computed = 0;

  constructor(
    private readonly program: Program,
    input: ProcessInput,
    private readonly budget: ResourceBudget,
  ) {
    this.tracked = new TrackedMachine(program.machine);
    this.host = new Host(this.tracked.machine, input, program);
    const regions = (this.regions = this.tracked.independentRegions());
    const start = this.followed(() => this.host.start());
    this.events = program.outside!.events;
    this.keys = Object.keys(start.context);
    this.controls = (regions ?? [0]).map(() => new Values(() => budget.chargeHeap(BYTES.control)));
    this.values = this.keys.map(() => new Values((text) => this.noteValue(text)));
    this.trees = this.events.map(unknown);
    this.listeners = this.events.map(
      ({ type }) =>
        regions?.flatMap((region, part) => (hasTransitionFor(region, type) ? part : [])) ?? [0],
    );
    exactJson(start.context);
    this.initial = Int32Array.from([
      ...this.controls.map((_, part) => this.controlNumber(part, start)),
      ...this.keys.map((key, nth) => this.valueNumber(nth, start.context[key])),
    ]);
  }

  /** A snapshot for each value that any region has had. */
  get controlSnapshots(): AnyMachineSnapshot[] {
    return this.controls.flatMap(({ list }) => list);
  }

  /** What an event changes in a state, as pairs of a part and its new number. None, if it is not handled. */
  writesOf(state: Int32Array, event: number): readonly number[] {
    let node: Decision | undefined = this.trees[event];
    while (node && node.part >= 0) node = node.branches![state[node.part]];
    return node?.writes ?? this.learn(state, event);
  }

  isHandled(writes: readonly number[]): boolean {
    return writes !== UNHANDLED;
  }

  snapshotOf(state: Int32Array): AnyMachineSnapshot {
    const { keys, values, controls } = this;
    const context: Record<string, unknown> = {};
    for (let nth = 0; nth < keys.length; nth++)
      context[keys[nth]] = values[nth].list[state[controls.length + nth]];
    return Object.assign({}, this.controlOf(state), { context });
  }

  private controlOf(state: Int32Array): AnyMachineSnapshot {
    const { regions, controls, combined } = this;
    if (!regions) return controls[0].list[state[0]];
    const name = state.subarray(0, regions.length).join();
    if (!combined.has(name)) {
      const value = regions.map(({ key }, part) => [
        key,
        controls[part].list[state[part]].value[key],
      ]);
      this.budget.chargeHeap(BYTES.control);
      combined.set(
        name,
        this.tracked.machine.resolveState({ value: Object.fromEntries(value), context: {} }),
      );
    }
    return combined.get(name)!;
  }

  private learn(state: Int32Array, event: number): readonly number[] {
    const { reads, writes } = this.compute(state, event);
    const isAuditDue = this.computed++ < AUDITS_AT_FIRST || this.computed % AUDIT_INTERVAL === 0;
    if (isAuditDue && String(this.compute(state, event).writes) !== String(writes)) decline();
    let node = this.trees[event];
    for (const part of reads) {
      if (node.part < 0) [node.part, node.branches] = [part, []];
      if (node.part !== part) decline();
      node = node.branches![state[part]] ??= unknown();
    }
    if (node.part >= 0) decline();
    this.budget.chargeHeap(BYTES.step);
    return (node.writes = writes);
  }

  private compute(
    state: Int32Array,
    event: number,
  ): { reads: number[]; writes: readonly number[] } {
    const { keys, values, controls } = this;
    const snapshot = this.snapshotOf(state);
    const reads = this.listeners[event].slice();
    const isHandled =
      snapshot.status === 'active' &&
      this.program.outside!.eventsFor(snapshot).includes(this.events[event]);
    if (!isHandled) return { reads, writes: UNHANDLED };
    return this.tracked.track((access) => {
      const next = this.followed(() =>
        this.host.react({ snapshot, request: undefined }, this.events[event]),
      );
      const writes: number[] = [];
      if (next._nodes !== snapshot._nodes)
        for (const part of reads) writes.push(part, this.controlNumber(part, next));
      for (const key of access.writes) {
        const nth = keys.indexOf(key);
        writes.push(
          controls.length + nth,
          nth < 0 ? decline() : this.valueNumber(nth, next.context[key]),
        );
      }
      for (const key of access.reads) {
        const nth = keys.indexOf(key);
        const [value, text] = [
          snapshot.context[key],
          values[nth].texts[state[controls.length + nth]],
        ];
        if (typeof value === 'object' && !hasText(value, text)) decline();
        reads.push(controls.length + nth);
      }
      return { reads, writes };
    });
  }

  /** The snapshot after a step, if the vector can say all that there is to say of it. */
  private followed(step: () => ReturnType<Host['start']>): AnyMachineSnapshot {
    impurityProbe.used = undefined;
    const { snapshot, children, timers, transitions, outputs } = step();
    if (impurityProbe.used || children || timers.length > 0 || snapshot.status === 'error')
      decline();
    for (const transition of transitions) this.taken.add(transition);
    for (const output of outputs) exactJson(output);
    return snapshot;
  }

  private controlNumber(part: number, snapshot: AnyMachineSnapshot): number {
    const { value, historyValue } = snapshot;
    const own = this.regions ? (value as StateValueMap)[this.regions[part].key] : value;
    return this.controls[part].numberOf(JSON.stringify(own) + historyText(historyValue), snapshot);
  }

  private valueNumber(nth: number, value: unknown): number {
    return this.values[nth].numberOf(value === undefined ? '' : exactJson(value), value);
  }

  private noteValue({ length }: string): void {
    this.found.values++;
    this.found.characters += length;
    this.budget.chargeHeap(BYTES.value + BYTES.character * length);
  }
}
