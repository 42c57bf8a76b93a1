/** The parts of a chart that no process ever used. */
import type {
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';
import {
  eventName,
  machinesIn,
  statesIn,
  timerName,
  transitionsFrom,
  type Setup,
} from '../../core/index.js';
import { activeStatesOf, isAfter } from '../../core/xstate/index.js';
import { guardName } from '../../render/chart/names.js';
import { programsOf, type LocalState } from '../../semantics/index.js';
import type { Model } from '../model/model.js';

export interface Unreached {
  states: string[];
  transitions: string[];
}

type Taken = Pick<ReadonlySet<AnyTransitionDefinition>, 'has' | 'keys'>;

const pathOf = (state: AnyStateNode): string => state.path.join('.');

/** Adds the states that a machine and its children are in. */
export function noteActive(
  active: Set<AnyStateNode>,
  { snapshot, children = [] }: Pick<LocalState, 'snapshot' | 'children'>,
): void {
  for (const state of activeStatesOf(snapshot)) active.add(state);
  for (const child of children) {
    if ('machine' in child.snapshot)
      noteActive(active, { snapshot: child.snapshot as AnyMachineSnapshot });
  }
}

export function unreached({ setup, cache }: Model): Unreached {
  const active = new Set<AnyStateNode>();
  for (const table of cache.locals.values())
    for (const local of table.values()) noteActive(active, local);
  return unreachedBy(setup, cache.taken, active);
}

export function unreachedBy(
  setup: Setup,
  taken: Taken,
  active: ReadonlySet<AnyStateNode>,
): Unreached {
  const machines = new Map(
    programsOf(setup).flatMap((program, index) =>
      setup.sections.map(
        (_, section) => [program.partOf(section).machine, setup.roleOf(index)] as const,
      ),
    ),
  );
  const replaced = Object.keys(setup.algorithm.outcomes ?? {});
  const children = [...machines.keys()].flatMap((root) => {
    const stubs = machinesIn(root).flatMap(({ implementations }) =>
      replaced.map((name) => implementations.actors[name]),
    );
    const below = machinesIn(root).filter(
      (machine) => machine !== root && !stubs.includes(machine),
    );
    return below.map((machine) => [machine, machine.config.id ?? 'child'] as const);
  });
  const all = [...new Map([...machines, ...children])].map(([machine, name]) =>
    unreachedIn(machine, taken, active, name ? `${name}: ` : ''),
  );
  return {
    states: all.flatMap(({ states }) => states),
    transitions: all.flatMap(({ transitions }) => transitions),
  };
}

function unreachedIn(
  machine: AnyStateMachine,
  taken: Taken,
  active: ReadonlySet<AnyStateNode>,
  prefix: string,
): Unreached {
  const states = statesIn(machine.root);
  // A state that is left in the step that enters it shows only in its transitions.
  const passed = [...taken.keys()]
    .filter(({ source }) => source.machine === machine)
    .flatMap(({ source, target }) => [source, ...(target ?? [])]);
  const isReached = (state: AnyStateNode): boolean =>
    passed.some(({ path }) => state.path.every((key, depth) => path[depth] === key)) ||
    active.has(state);
  return {
    states: states
      .filter((state) => state.parent && state.type !== 'history' && !isReached(state))
      .map((state) => prefix + pathOf(state)),
    transitions: states
      .flatMap(transitionsFrom)
      .filter((transition) => !taken.has(transition))
      .map((transition) => prefix + describe(transition)),
  };
}

function describe({ source, eventType, guard, target }: AnyTransitionDefinition): string {
  const isTimer = isAfter(eventType);
  const trigger = isTimer ? `after ${timerName(eventType)}` : eventName(eventType);
  const condition = guard ? ` [${guardName(guard)}]` : '';
  const destination = target ? ` → ${target.map(pathOf).join(', ')}` : '';
  return `${pathOf(source) || 'any state'}: ${trigger}${condition}${destination}`;
}
