/** Lets a machine change a Map or an array in place, although earlier states must stay as they were. */
import { isObject, ObjectGraph, type Message } from '../../core/index.js';
import { setSnapshot } from '../../core/xstate/index.js';
import { dataOf, withImages } from '../actors/references.js';
import type { Draft, LocalState } from '../host/reaction.js';

export const holdsObjects = (event: Message): boolean => {
  for (const key in event) if (isObject(event[key])) return true;
  return false;
};

/** The values of a local state that a step can get at. */
export function valuesIn({ snapshot, children, ambient }: LocalState): unknown[] {
  const values = [snapshot.context, snapshot.output];
  for (const child of children ?? []) values.push(...dataOf(child.snapshot));
  if (ambient?.delayed.armed.length) values.push(ambient.delayed);
  return values;
}

/** A search tries all events in one state before it goes on to the next. */
let last: { local: LocalState | undefined; graph: ObjectGraph } | undefined;

/** The objects of a state, as they are between steps. */
export function graphOf(local: LocalState | undefined): ObjectGraph {
  if (!last || last.local !== local)
    last = { local, graph: new ObjectGraph(local ? valuesIn(local) : []) };
  return last.graph;
}

const isIntact = (graph: ObjectGraph): boolean => graph.isIntact();

/** If the step has changed objects of the `graphs`, gives the reaction copies, and undoes the changes. */
export function detachChanges(reaction: Draft, graphs: readonly ObjectGraph[]): void {
  if (graphs.every(isIntact)) return;
  const changes = graphs.map((graph) => graph.changed());
  const { snapshot, children, timers, outputs, relays, ambient } = reaction;
  const images = new Map<unknown, unknown>();
  new ObjectGraph([...valuesIn(reaction), timers, outputs, relays]).copyInto(
    images,
    changes.flat(),
  );
  const imageOf = <Value>(value: Value): Value => (images.get(value) as Value) ?? value;
  reaction.snapshot = withImages(snapshot, images);
  reaction.children = children?.map((child) => {
    const copy = withImages(child.snapshot, images);
    setSnapshot(child.actor, copy);
    return { ...child, snapshot: copy };
  });
  reaction.timers = imageOf(timers);
  reaction.outputs = imageOf(outputs);
  reaction.relays = imageOf(relays);
  if (ambient) reaction.ambient = { ...ambient, delayed: imageOf(ambient.delayed) };
  graphs.forEach((graph, nth) => graph.restore(changes[nth]));
}
