/** Turns a scenario into the question that the checker answers, or refuses it. */
import {
  budgetsOf,
  familyOf,
  machinesIn,
  processName,
  rolesOf,
  QuorateError,
  ScenarioError,
  Setup,
  suggest,
  type Algorithm,
  type FaultBudgets,
  type ResolvedScenario,
  type Scenario,
} from '../core/index.js';
import { Host, programsOf, scheduledFaultsOf, type FaultAllowance } from '../semantics/index.js';

/** Two bounds that are no context keys. They keep the states finite when requests never end. */
export const CHANNEL_LENGTH = 'channelLength';
export const COUNTER_GAP = 'counterGap';
export const ENDLESS_BOUNDS: Readonly<Record<string, number>> = {
  [CHANNEL_LENGTH]: 3,
  [COUNTER_GAP]: 2,
};

export interface Question {
  /** The scenario as it was given, with its defaults. */
  given: ResolvedScenario;
  /** The same without its times, which is also what a counterexample is replayed in. */
  setup: Setup;
  allowances: FaultAllowance[];
}

/** Drops all that a scenario says about when. Its scheduled faults may strike their targets at any time. */
export function everySchedule(algorithm: Algorithm, scenario: Scenario): Question {
  const given = new Setup(algorithm, scenario).scenario;
  const partialSends = given.partialSends ?? true;
  const budgets = budgetsOf(given).map((budget) => ({ ...budget, partialSends }));
  const scheduled = scheduledFaultsOf(given);
  const faults: FaultBudgets = { ...given.faults };
  for (const { kind, targets } of scheduled) {
    const key = targets?.length === 1 ? (`${kind}:${processName(targets[0])}` as const) : kind;
    faults[key] = (faults[key] ?? 0) + 1;
  }
  // The counters of a lock that goes quiet are finite, and shifting them would rule out the reductions.
  const isFinite = familyOf(algorithm).starvation && !algorithm.endless && !given.forever;
  const setup = new Setup(
    isFinite && algorithm.counters ? { ...algorithm, counters: undefined } : algorithm,
    {
      ...given,
      faults,
      schedule: [],
      order: [],
      until: {},
      drift: 0,
    },
    scenario.requests === undefined && given.script.length === 0,
  );
  return { given, setup, allowances: [...budgets, ...scheduled] };
}

/** These two change when timers fire and messages arrive, in ways that the clocks do not follow. */
export function assertTimeIsModelled({ given }: Question): void {
  const key = given.drift > 0 ? 'drift' : given.serial ? 'serial' : undefined;
  if (!key) return;
  const what = key === 'drift' ? 'clocks that drift' : 'a serial network';
  throw new ScenarioError(
    [key],
    `the algorithm has timers, and check cannot cover them with ${what}. Remove "${key}", or use sweep.`,
  );
}

/** Under a misspelt key, a bound would do nothing. */
export function assertBoundsExist(setup: Setup, bounds: Record<string, number>): void {
  const added = Object.keys(bounds).filter((key) => !(key in (setup.algorithm.bounds ?? {})));
  // The keys of a child are not known until it starts.
  const hasChildren = rolesOf(setup.algorithm).some(
    ({ machine }) => machinesIn(machine).length > 1,
  );
  if (added.length === 0 || hasChildren) return;
  const keys = setup.members.flatMap((_, index) => {
    const drawn = Object.fromEntries(setup.openInputs(index).map(([name]) => [name, 0]));
    const host = new Host(
      setup.machineOf(index),
      { ...setup.inputOf(index), ...drawn },
      programsOf(setup)[index],
    );
    return Object.keys(host.start().snapshot.context ?? {});
  });
  const unknown = added.find(
    (key) => !keys.includes(key) && key !== 'children' && !(key in ENDLESS_BOUNDS),
  );
  if (unknown === undefined) return;
  throw new QuorateError(
    `There is no context key "${unknown}" to bound. ${suggest(unknown, [...new Set(keys)])}`,
  );
}
