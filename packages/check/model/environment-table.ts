import { FAULT_KINDS, QuorateError, type FaultKind, type Setup } from '../../core/index.js';

export interface Partition {
  /** The indexes of those who are cut off. */
  readonly side: readonly number[];
  readonly oneWay: boolean;
}

/** The part of a global state that belongs to no process. */
export interface Weather {
  /** What is left of each fault's budget. */
  readonly budgets: Readonly<Record<FaultKind, number>>;
  /** The partitions in force, by index, sorted. */
  readonly partitions: readonly number[];
  /** The highest value so far of each `rising` property, in each section. */
  readonly marks: readonly (number | null)[];
  /** The `rising` property that has just been broken, by its place in `marks`, or -1. */
  readonly fallen: number;
}

const PARTITIONED_NODES_MAX = 12;

/** Numbers the weathers of a model. */
export class Weathers {
  readonly all: Weather[] = [];
  /** Every way to split the processes: two-way and small ones first. */
  readonly partitions: Partition[];
  private readonly ids = new Map<string, number>();
  /** For each weather, where a fault or the partition with some index leads. */
  private readonly sequels: Partial<Record<FaultKind | number, number>>[] = [];

  constructor({ scenario: { faults }, members }: Setup) {
    this.partitions = faults.partition ? allPartitions(members.length) : [];
    const budgets = Object.fromEntries(FAULT_KINDS.map((kind) => [kind, faults[kind] ?? 0]));
    this.intern({ budgets: budgets as Weather['budgets'], partitions: [], marks: [], fallen: -1 });
  }

  /** The weather after one more fault of this kind. */
  spend(id: number, kind: FaultKind): number {
    const { budgets } = this.all[id];
    return (this.sequels[id][kind] ??= this.change(id, {
      budgets: { ...budgets, [kind]: budgets[kind] - 1 },
    }));
  }

  partition(id: number, added: number): number {
    return (this.sequels[id][added] ??= this.change(id, {
      partitions: [...this.all[id].partitions, added].sort((a, b) => a - b),
    }));
  }

  change(id: number, changes: Partial<Weather>): number {
    return this.intern({ ...this.all[id], ...changes });
  }

  isCut(id: number, from: number, to: number): boolean {
    for (const index of this.all[id].partitions) {
      const { side, oneWay } = this.partitions[index];
      if (side.includes(from) ? !side.includes(to) : !oneWay && side.includes(to)) return true;
    }
    return false;
  }

  private intern(weather: Weather): number {
    const key = JSON.stringify(weather);
    if (!this.ids.has(key)) {
      this.ids.set(key, this.all.push(weather) - 1);
      this.sequels.push({});
    }
    return this.ids.get(key)!;
  }
}

function allPartitions(count: number): Partition[] {
  if (count > PARTITIONED_NODES_MAX) {
    throw new QuorateError(
      `The checker tries every partition, so it takes at most ${PARTITIONED_NODES_MAX} processes ` +
        'with that fault. Use sweep for more.',
    );
  }
  const indexes = Array.from({ length: count }, (_, index) => index);
  const sides = Array.from({ length: 2 ** count - 2 }, (_, bits) =>
    indexes.filter((index) => (bits + 1) & (1 << index)),
  ).sort((a, b) => a.length - b.length);
  // A two-way partition and its complement are the same.
  const smaller = sides.filter((side) => 2 * side.length < count + Number(side.includes(0)));
  return [
    ...smaller.map((side) => ({ side, oneWay: false })),
    ...sides.map((side) => ({ side, oneWay: true })),
  ];
}
