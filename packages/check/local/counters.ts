/**
 * A counter that rises with every heartbeat would make the graph infinite and remove every cycle. If
 * the chart only compares, subtracts and increments it, then adding a constant to all its values
 * changes nothing. So each state is shifted until the least value in it is 1.
 */
import { MachineError, processName, type JsonObject, type Message } from '../../core/index.js';
import { Host, type LocalState, type Reaction } from '../../semantics/index.js';
import { exactJson } from '../cache/exact-json.js';
import { PairMap } from '../collections/pair-map.js';
import { ARRIVED, inFlight, RECENT } from '../model/inboxes.js';
import { mapCounters } from './map-counters.js';
import type { ProcessModel } from './process-model.js';
import type { InternedProcessState } from '../model/interned-state.js';
import type { StateTables } from '../model/tables.js';
import type { LocalTransition } from './transitions.js';

/** Above every value. */
const NO_COUNTER = 2 ** 30;
/** How many local states of each process are tried with shifted counters, and by how much in turn. */
const AUDITED_STATES = 200;
const AUDIT_SHIFTS = [1, 2, 3, 5, 8, 1_000_003];

export class Counters {
  /** Some state has been shifted. */
  used = false;
  /** By process: the least value in each of its states and inboxes, and the shifted inboxes. */
  private readonly leastByState: number[][];
  private readonly leastByInbox: number[][];
  private readonly shiftedInboxes: PairMap[];

  constructor(
    private readonly tables: StateTables,
    private readonly names: readonly string[],
  ) {
    this.leastByState = tables.processes.map(() => []);
    this.leastByInbox = tables.processes.map(() => []);
    this.shiftedInboxes = tables.processes.map(() => new PairMap(tables.budget));
  }

  /** How far above 1 the least value in a global state is. */
  excessOf(state: Int32Array): number {
    const { slots, processes } = this.tables;
    let least = NO_COUNTER;
    for (const model of processes) {
      const [local, inbox] = [slots.state(state[model.index]), slots.inbox(state[model.index])];
      const inState = (this.leastByState[model.index][local] ??= this.leastIn(
        contextsOf(model.states[local]),
      ));
      const inInbox = (this.leastByInbox[model.index][inbox] ??= this.leastIn(
        model.inboxes.all[inbox].map((message) => model.inboxes.envelopeOf(message).event),
      ));
      if (inState < least) least = inState;
      if (inInbox < least) least = inInbox;
    }
    this.used ||= least > 1 && least < NO_COUNTER;
    return least < NO_COUNTER ? least - 1 : 0;
  }

  lowerState(model: ProcessModel, state: InternedProcessState, by: number): LocalTransition {
    return model.external(state, `lower ${by}`, (process) => {
      if (state.status !== 'crashed')
        process.locals = state.locals.map((local) => this.shiftLocal(local, -by));
    });
  }

  lowerInbox({ index, inboxes }: ProcessModel, inbox: number, by: number): number {
    if (inboxes.all[inbox].length === 0) return inbox;
    let lowered = this.shiftedInboxes[index].get(inbox, by);
    if (lowered < 0) {
      const messages = inboxes.all[inbox].map((each) => {
        const { from, section, message, event } = inboxes.envelopeOf(each);
        const send = {
          message: this.shift(message, -by),
          event: this.tables.cache.internEvent(this.shift(event, -by)),
        };
        return inFlight(inboxes.envelope(from, section, send)) | (each & (RECENT | ARRIVED));
      });
      this.shiftedInboxes[index].set(inbox, by, (lowered = inboxes.intern(messages)));
    }
    return lowered;
  }

  /** Repeats a sample of the steps with larger counters, and refuses a chart that then acts differently. */
  audit(): void {
    const { cache, processes, setup } = this.tables;
    for (const { id, index } of processes) {
      const locals = [...(cache.locals.get(id)?.values() ?? [])];
      const stride = Math.ceil(locals.length / AUDITED_STATES);
      for (let nth = 0; nth * stride < locals.length; nth++) {
        const local = locals[nth * stride];
        const host = new Host(
          local.snapshot.machine,
          setup.inputOf(index),
          processes[index].program,
        );
        const shifts = stride > 1 ? [AUDIT_SHIFTS[nth % AUDIT_SHIFTS.length]] : AUDIT_SHIFTS;
        for (const [event, reaction] of local.reactions) {
          const by = shifts.find(
            (by) =>
              this.outline(host.react(this.shiftLocal(local, by), this.shift(event, by))) !==
              this.outline(reaction),
          );
          if (by === undefined) continue;
          throw new MachineError(
            `${processName(id)} of "${host.machine.id}" acts differently on ${event.type} when its "counters" ` +
              `(${this.names.join(', ')}) are ${by} higher. They may only be compared with each other, ` +
              'subtracted, incremented and copied into one another.',
          );
        }
      }
    }
  }

  /** A reaction, without the values of the counters. */
  private outline({ snapshot, sends, timers, outputs, draws }: Reaction): string {
    const blank = (fields: JsonObject): JsonObject => mapCounters(fields, this.names, () => 1);
    return exactJson([
      snapshot.value,
      blank(snapshot.context),
      sends.map(({ to, event }) => [to, blank(event)]),
      timers,
      outputs,
      draws,
    ]);
  }

  private shift<T extends JsonObject | Message>(fields: T, by: number): T {
    return mapCounters(fields, this.names, (value) => value + by);
  }

  private shiftLocal({ snapshot, request }: LocalState, by: number): LocalState {
    return { snapshot: { ...snapshot, context: this.shift(snapshot.context, by) }, request };
  }

  private leastIn(objects: readonly JsonObject[]): number {
    let least = NO_COUNTER;
    for (const fields of objects)
      mapCounters(fields, this.names, (value) => (least = Math.min(least, value)));
    return least;
  }
}

const contextsOf = ({ status, locals }: InternedProcessState): JsonObject[] =>
  status === 'crashed' ? [] : locals.map(({ snapshot }) => snapshot.context);
