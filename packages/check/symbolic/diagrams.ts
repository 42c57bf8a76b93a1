/**
 * Multi-valued decision diagrams. A diagram is a set of vectors of one length. Its root has an edge for
 * each first value, to the diagram of all that may follow that value. Equal sets are the same node.
 */
import { IntList } from '../collections/int-list.js';
import { imul } from '../collections/math.js';
import { hashOf } from '../collections/state-set.js';
import type { ArrayBudget } from '../limits.js';

/** The offset of a node: the number of words in its edges, then each value and child, by rising value. */
export type Diagram = number;
export const NOTHING: Diagram = 0;
/** The set that has only the empty vector. Every path ends here. */
const END_OF_PATH: Diagram = 1;

/** What one value of a vector may become. If nothing, the vector has no image. */
export type Change = (value: number) => readonly number[];

/** It changes each level by itself, and leaves a level alone if it has no change for it. */
export interface Relation {
  readonly id: number;
  readonly changes: readonly (Change | undefined)[];
}

const UNION = 0;
const INTERSECTION = 1;
const DIFFERENCE = 2;
const IMAGE = 3;

const SLOTS_MIN = 1024;
/** The operation, its two arguments and its result. */
const CACHE_WORDS = 4;

export class Diagrams {
  /** Rises with the time that the operations have taken. */
  work = 0;
  private readonly nodes: IntList;
  /** The edges of the nodes that are being built. */
  private readonly stack: IntList;
  private slots = new Int32Array(SLOTS_MIN);
  private cache = new Int32Array(SLOTS_MIN * CACHE_WORDS);
  private nodeCount = 0;
  private relationCount = 0;

  constructor(private readonly budget: ArrayBudget) {
    this.nodes = new IntList(budget);
    this.stack = new IntList(budget);
    this.nodes.pad(END_OF_PATH + 1);
  }

  of(vector: readonly number[]): Diagram {
    return vector.reduceRight((child, value) => {
      this.stack.push(value);
      this.stack.push(child);
      return this.intern(this.stack.length - 2);
    }, END_OF_PATH);
  }

  /** Images are cached, so the changes must always give the same answers. */
  relation(changes: Relation['changes']): Relation {
    return { id: this.relationCount++, changes };
  }

  union(a: Diagram, b: Diagram): Diagram {
    return this.combine(UNION, a, b);
  }

  intersection(a: Diagram, b: Diagram): Diagram {
    return this.combine(INTERSECTION, a, b);
  }

  difference(a: Diagram, b: Diagram): Diagram {
    return this.combine(DIFFERENCE, a, b);
  }

  image(node: Diagram, relation: Relation, level = 0): Diagram {
    if (node === NOTHING || level === relation.changes.length) return node;
    const known = this.recall(IMAGE, node, relation.id);
    if (known >= 0) return known;
    const { values } = this.nodes;
    const change = relation.changes[level];
    const first = this.stack.length;
    for (let at = node + 1; at < node + values[node]; at += 2) {
      const targets = change?.(values[at]);
      if (targets?.length === 0) continue;
      const child = this.image(values[at + 1], relation, level + 1);
      if (child === NOTHING) continue;
      if (!targets) this.addEdge(first, values[at], child);
      else for (const target of targets) this.addEdge(first, target, child);
    }
    return this.remember(IMAGE, node, relation.id, this.intern(first));
  }

  *vectors(node: Diagram, prefix: readonly number[] = []): Generator<readonly number[]> {
    if (node === END_OF_PATH) return yield prefix;
    const { values } = this.nodes;
    for (let at = node + 1; at < node + values[node]; at += 2)
      yield* this.vectors(values[at + 1], [...prefix, values[at]]);
  }

  /** The number of vectors or, with changes, that of the pairs of a vector and an image of it. */
  count(root: Diagram, changes: Relation['changes'] = []): number {
    const { values } = this.nodes;
    const counts = new Map([[END_OF_PATH, 1]]);
    const countOf = (node: Diagram, level: number): number => {
      let count = counts.get(node);
      if (count !== undefined) return count;
      count = 0;
      for (let at = node + 1; at < node + values[node]; at += 2) {
        const ways = changes[level]?.(values[at]).length ?? 1;
        if (ways > 0) count += ways * countOf(values[at + 1], level + 1);
      }
      counts.set(node, count);
      return count;
    };
    return countOf(root, 0);
  }

  private combine(operation: number, a: Diagram, b: Diagram): Diagram {
    if (a === b) return operation === DIFFERENCE ? NOTHING : a;
    if (a === NOTHING) return operation === UNION ? b : NOTHING;
    if (b === NOTHING) return operation === INTERSECTION ? NOTHING : a;
    if (a > b && operation !== DIFFERENCE) return this.combine(operation, b, a);
    const known = this.recall(operation, a, b);
    if (known >= 0) return known;
    const { stack } = this;
    // A node never changes, so this array stays right for these two even if the list outgrows it.
    const { values } = this.nodes;
    const first = stack.length;
    const endA = a + values[a];
    const endB = b + values[b];
    for (let atA = a + 1, atB = b + 1; atA < endA || atB < endB;) {
      const order = atA > endA ? 1 : atB > endB ? -1 : values[atA] - values[atB];
      const value = values[order <= 0 ? atA : atB];
      const child = this.combine(
        operation,
        order <= 0 ? values[atA + 1] : NOTHING,
        order >= 0 ? values[atB + 1] : NOTHING,
      );
      if (order <= 0) atA += 2;
      if (order >= 0) atB += 2;
      if (child === NOTHING) continue;
      stack.push(value);
      stack.push(child);
    }
    return this.remember(operation, a, b, this.intern(first));
  }

  /** Keeps the edges from `first` on sorted, with one for each value. */
  private addEdge(first: number, value: number, child: Diagram): void {
    const { stack } = this;
    let at = stack.length;
    while (at > first && stack.values[at - 2] > value) at -= 2;
    if (at > first && stack.values[at - 2] === value) {
      const both = this.union(stack.values[at - 1], child);
      stack.values[at - 1] = both;
      return;
    }
    const end = stack.extend(2);
    for (let word = end - 1; word >= at; word--) stack.values[word + 2] = stack.values[word];
    stack.values[at] = value;
    stack.values[at + 1] = child;
  }

  /** Takes the edges from `first` on off the stack. */
  private intern(first: number): Diagram {
    const { stack, nodes, slots } = this;
    const edges = stack.values;
    const words = stack.length - first;
    stack.length = first;
    this.work += 1 + words;
    if (words === 0) return NOTHING;
    const mask = slots.length - 1;
    let slot = hashOf(edges, first, words) & mask;
    for (let node; (node = slots[slot]) !== NOTHING; slot = (slot + 1) & mask) {
      if (nodes.values[node] !== words) continue;
      let word = 0;
      while (word < words && nodes.values[node + 1 + word] === edges[first + word]) word++;
      if (word === words) return node;
    }
    const node = (slots[slot] = nodes.extend(1 + words));
    nodes.values[node] = words;
    for (let word = 0; word < words; word++) nodes.values[node + 1 + word] = edges[first + word];
    if (2 * ++this.nodeCount > slots.length) this.grow();
    return node;
  }

  private grow(): void {
    this.budget.chargeArrays(this.slots.byteLength + this.cache.byteLength);
    const slots = (this.slots = new Int32Array(2 * this.slots.length));
    this.cache = new Int32Array(2 * this.cache.length);
    const mask = slots.length - 1;
    const { values, length } = this.nodes;
    for (let node = END_OF_PATH + 1; node < length; node += 1 + values[node]) {
      let slot = hashOf(values, node + 1, values[node]) & mask;
      while (slots[slot] !== NOTHING) slot = (slot + 1) & mask;
      slots[slot] = node;
    }
  }

  /** The result, or -1. */
  private recall(operation: number, a: number, b: number): Diagram {
    const { cache } = this;
    const at = this.home(operation, a, b);
    return cache[at] === operation && cache[at + 1] === a && cache[at + 2] === b
      ? cache[at + 3]
      : -1;
  }

  private remember(operation: number, a: number, b: number, result: Diagram): Diagram {
    const { cache } = this;
    const at = this.home(operation, a, b);
    cache[at] = operation;
    cache[at + 1] = a;
    cache[at + 2] = b;
    return (cache[at + 3] = result);
  }

  private home(operation: number, a: number, b: number): number {
    const hash = imul(imul(a, 0x9e3779b1) + imul(b, 0x7feb352d) + operation, 0x2c1b3c6d);
    return ((hash ^ (hash >>> 15)) & (this.slots.length - 1)) * CACHE_WORDS;
  }
}
