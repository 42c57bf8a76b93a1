/** The actors that a process has invoked or spawned. */
import { stateName } from '../../core/index.js';
import type { Child } from '../../semantics/index.js';

export function childState({ machine, snapshot, outcomes }: Child): string {
  if (machine && snapshot.value !== undefined) return stateName(snapshot.value);
  return outcomes ? 'in flight' : 'running';
}
