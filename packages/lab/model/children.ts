/** The actors that a process has invoked or spawned. */
import { stateName } from '../../core/index.js';
import type { Child } from '../../semantics/actors/child.js';

/** Its path below the process. XState's own ids, such as `0.search.loading`, give way to the name. */
export function childName(child: Child, all: readonly Child[]): string {
  const parent = all.find(({ address }) => address === child.parent);
  const twins = all.filter((other) => other.name === child.name && other.parent === child.parent);
  const own = twins.length > 1 ? `${child.name} ${twins.indexOf(child) + 1}` : child.name;
  return parent ? `${childName(parent, all)}/${own}` : own;
}

export function childState({ machine, snapshot, outcomes }: Child): string {
  if (machine && snapshot.value !== undefined) return stateName(snapshot.value);
  return outcomes ? 'in flight' : 'running';
}
