/**
 * Zone inclusion, for timed models. A state whose zone lies inside that of a state already seen can
 * do nothing new, so that one stands for it. This keeps every reachable state of the processes and
 * every run. It can add cycles that no run has, so a cycle found here must be confirmed without it.
 */
import { IntList } from '../collections/int-list.js';
import { StateSet } from '../collections/state-set.js';
import type { Model, StateSpace } from '../model/model.js';
import type { Successors } from '../model/successors.js';

const NO_ENTRY = -1;

export class ZoneInclusion implements StateSpace {
  /** The states without their zones, each with its first entry. */
  private readonly untimed: StateSet;
  private readonly firstEntries: IntList;
  /** Linked lists in the order of adding. An entry is a zone, and the offset of the next entry. */
  private readonly entries: IntList;

  constructor(private readonly model: Model) {
    this.untimed = new StateSet(model.width - 1, model.budget);
    this.firstEntries = new IntList(model.budget);
    this.entries = new IntList(model.budget);
  }

  expand(state: Int32Array): Successors {
    const successors = this.model.expand(state);
    for (let move = 0; move < successors.count; move++)
      this.widen(successors.states, move * successors.width);
    return successors;
  }

  isUnsafe(state: Int32Array): boolean {
    return this.model.isUnsafe(state);
  }

  hasTerminal(state: Int32Array, passes: (terminal: Int32Array) => boolean): boolean {
    return this.model.hasTerminal(state, passes);
  }

  /** Takes the first zone that includes the state's own, so that the answer never changes. */
  private widen(states: Int32Array, at: number): void {
    const { entries, firstEntries, model } = this;
    const { zones } = model.builder.clocks!;
    const zoneAt = at + model.width - 1;
    const zone = states[zoneAt];
    const index = this.untimed.add(states, at);
    if (index === firstEntries.length) {
      firstEntries.push(entries.length);
    } else {
      let last = firstEntries.values[index];
      for (let entry = last; entry !== NO_ENTRY; entry = entries.values[entry + 1]) {
        const known = entries.values[(last = entry)];
        if (known === zone || zones.includes(known, zone)) return void (states[zoneAt] = known);
      }
      entries.values[last + 1] = entries.length;
    }
    entries.push(zone);
    entries.push(NO_ENTRY);
  }
}
