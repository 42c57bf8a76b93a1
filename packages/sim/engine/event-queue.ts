/** Something that is due on the virtual clock. */
export interface ScheduledEvent {
  time: number;
  /** Breaks ties: usually the order of scheduling. */
  tieBreak: number;
  /** Done or cancelled. It stays in the heap until it reaches the top. */
  removed: boolean;
}

const before = (a: ScheduledEvent, b: ScheduledEvent): boolean =>
  a.time < b.time || (a.time === b.time && a.tieBreak < b.tieBreak);

/** What is due, earliest first: a binary heap. */
export class EventQueue<Item extends ScheduledEvent> {
  private readonly heap: Item[] = [];

  add(item: Item): void {
    const { heap } = this;
    let hole = heap.length;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      if (!before(item, heap[parent])) break;
      heap[hole] = heap[parent];
      hole = parent;
    }
    heap[hole] = item;
  }

  first(): Item | undefined {
    while (this.heap.length > 0 && this.heap[0].removed) this.removeFirst();
    return this.heap[0];
  }

  removeFirst(): void {
    const { heap } = this;
    const last = heap.pop()!;
    const size = heap.length;
    if (size === 0) return;
    let hole = 0;
    for (let child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && before(heap[child + 1], heap[child])) child++;
      if (!before(heap[child], last)) break;
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = last;
  }

  /** Everything that is still to come, in the order in which it is due. */
  list(): Item[] {
    return this.heap.filter((item) => !item.removed).sort((a, b) => (before(a, b) ? -1 : 1));
  }
}
