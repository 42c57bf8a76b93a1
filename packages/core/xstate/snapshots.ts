/** What a machine's snapshot knows beyond its public fields. */
import type {
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';

/** The active states with their ancestors. Snapshots share this list until a state changes. */
export const activeStatesOf = (snapshot: AnyMachineSnapshot): AnyStateNode[] => snapshot._nodes;

/** The transitions that this event would take. It evaluates guards, which may throw. */
export const enabledTransitions = (
  snapshot: AnyMachineSnapshot,
  event: AnyEventObject,
): AnyTransitionDefinition[] => snapshot.machine.getTransitionData(snapshot, event);

/** Lets a snapshot use the state value, tags and history of an equal one, which are most of its memory. */
export function shareStates(snapshot: AnyMachineSnapshot, equal: AnyMachineSnapshot): void {
  snapshot.value = equal.value;
  snapshot.tags = equal.tags;
  snapshot._nodes = equal._nodes;
  snapshot.historyValue = equal.historyValue;
}
