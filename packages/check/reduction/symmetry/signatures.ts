import { IntList } from '../../collections/int-list.js';
import { imul } from '../../collections/math.js';
import { RECENT } from '../../model/inboxes.js';
import type { Model } from '../../model/model.js';
import type { Transposition } from './transposition.js';

const mix = (hash: number, value: number): number => {
  const mixed = imul(hash ^ value, 0x9e3779b1) + 1;
  return mixed ^ (mixed >>> 15);
};

/**
 * Describes the part that a process plays in a global state, in numbers that an exchange of
 * processes does not change. Sorting by them brings most equivalent states to the same form.
 */
export class Signatures {
  /** By process, and by state or envelope times the number of processes plus a member: the orbit's number. */
  private readonly stateOrbits: number[][];
  private readonly envelopeOrbits: number[][];
  private orbits = 0;
  /** By slot, the offset in `shares` of what it adds to each process's signature, plus 1. */
  private readonly offsets: IntList;
  private readonly shares: IntList;
  private readonly count: number;

  constructor(
    private readonly model: Model,
    private readonly transpositions: readonly Transposition[],
  ) {
    this.count = model.processes.length;
    this.stateOrbits = model.processes.map(() => []);
    this.envelopeOrbits = model.processes.map(() => []);
    this.offsets = new IntList(model.budget);
    this.shares = new IntList(model.budget);
  }

  /** A process's own state. It comes first, because it seldom changes, and so the order seldom does. */
  own(process: number, slot: number): number {
    return this.orbitOf('states', process, this.model.slots.state(slot), process);
  }

  /** Fills `into` with all else: each process's channels, and its place in the others' states. */
  fill(states: Int32Array, at: number, into: Int32Array): void {
    const { count } = this;
    into.fill(0);
    for (let process = 0; process < count; process++) {
      const offset = this.sharesOf(process, states[at + process]);
      const { values } = this.shares;
      for (let member = 0; member < count; member++) into[member] += values[offset + member];
    }
  }

  private sharesOf(process: number, slot: number): number {
    const { offsets } = this;
    offsets.pad(slot + 1);
    return (offsets.values[slot] ||= this.computeShares(process, slot) + 1) - 1;
  }

  private computeShares(process: number, slot: number): number {
    const { slots, inboxes, setup } = this.model;
    const channels = new Int32Array(this.count);
    for (const message of inboxes[process].all[slots.inbox(slot)]) {
      const { id, from } = inboxes[process].envelopeOf(message);
      const kind = mix(this.orbitOf('envelopes', process, id, from), message & RECENT);
      channels[from] = setup.scenario.faults.reorder
        ? channels[from] + kind
        : mix(channels[from], kind);
    }
    const shares = channels.map((channel, member) =>
      mix(mix(0, this.orbitOf('states', process, slots.state(slot), member)), channel),
    );
    shares[process] = shares.reduce((sum, share) => (sum + mix(share, 1)) | 0, 0);
    const offset = this.shares.extend(this.count);
    this.shares.values.set(shares, offset);
    return offset;
  }

  /** Numbers a state or an envelope of a process together with a member, alike for all their images. */
  private orbitOf(
    kind: 'states' | 'envelopes',
    process: number,
    item: number,
    member: number,
  ): number {
    const orbits = kind === 'states' ? this.stateOrbits : this.envelopeOrbits;
    const known = orbits[process][item * this.count + member];
    if (known !== undefined) return known;
    const found = [[process, item, member]];
    orbits[process][item * this.count + member] = ++this.orbits;
    for (const [owner, each, seen] of found) {
      for (const transposition of this.transpositions) {
        const image = [
          transposition.swap(owner),
          transposition[kind][owner][each],
          transposition.swap(seen),
        ];
        if (orbits[image[0]][image[1] * this.count + image[2]] !== undefined) continue;
        orbits[image[0]][image[1] * this.count + image[2]] = this.orbits;
        found.push(image);
      }
    }
    return this.orbits;
  }
}
