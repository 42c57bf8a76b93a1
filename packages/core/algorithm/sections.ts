import type { AnyStateMachine } from 'xstate';
import type { PerSection } from './algorithm.js';
import { createMachine } from '../xstate/index.js';

type Parts = readonly [shared: AnyStateMachine, perSection: AnyStateMachine];

const known = new WeakMap<PerSection, WeakMap<AnyStateMachine, Parts>>();

/** Cuts a parallel chart in two. Each part has some of its regions, and all of its rules. */
export function partsOf(machine: AnyStateMachine, perSection: PerSection): Parts {
  const partWith = (own: boolean): AnyStateMachine => {
    const regions = Object.entries(machine.config.states ?? {}).filter(
      ([name]) => perSection.regions.includes(name) === own,
    );
    // A role with none of these regions, such as a register, has nothing to do per section.
    if (regions.length === 0)
      return createMachine({ id: machine.id, context: machine.config.context });
    const config = { ...machine.config, states: Object.fromEntries(regions) };
    return createMachine(config, machine.implementations);
  };
  const parts = known.get(perSection) ?? new WeakMap<AnyStateMachine, Parts>();
  known.set(perSection, parts);
  if (!parts.has(machine)) parts.set(machine, [partWith(false), partWith(true)]);
  return parts.get(machine)!;
}
