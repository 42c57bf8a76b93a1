import { budgetsOf, processName, QuorateError, Setup, suggest } from '../core/index.js';
import type {
  Algorithm,
  FaultBudgets,
  ResolvedScenario,
  Scenario,
  Verdict,
} from '../core/index.js';
import { unreached, type Unreached } from './report/diagnosis.js';
import { Host, scheduledFaultsOf, type FaultAllowance } from '../semantics/index.js';
import { TimerArmed } from './model/context.js';
import { progressWeights } from './reduction/sweep-line.js';
import { CheckDriver, type SearchOutcome } from './search/driver.js';
import { ResourceBudget, type Limits } from './limits.js';
import { Model } from './model/model.js';

export interface CheckOptions extends Scenario {
  /** Skip the search for starvation cycles. Deadlocks still count. */
  safety?: boolean;
  /** If false, every move is made and every state is visited and kept. The verdict is the same. */
  reduction?: boolean;
  /** In place of the algorithm's own bounds on these context keys. */
  bounds?: Readonly<Record<string, number>>;
  /** Every message takes exactly the longest delay. By default, as the algorithm declares. */
  punctual?: boolean;
  limits?: Limits;
  /** Stops the search, which then says `incomplete`. */
  signal?: AbortSignal;
  onProgress?(progress: { states: number; seconds: number }): void;
}

export interface CheckResult extends SearchOutcome {
  verdict: Verdict;
  /** Distinct global states visited. A violation or a limit cuts the count short. */
  states: number;
  transitions: number;
  seconds: number;
  /** What was explored, with every default filled in. */
  scenario: ResolvedScenario;
  /** The names of the properties that were judged. */
  properties: string[];
  /** The declared bounds that cut the search: the verdict covers only runs within them. */
  bounds: Record<string, number>;
  /** The verdict covers only runs in which every message takes exactly the longest delay. */
  punctual: boolean;
  /** Empty unless every state was visited. */
  unreached: Unreached;
}

/**
 * Explores every schedule of a scenario, and gives a shortest counterexample if there is one.
 *
 * @example
 * const { verdict } = await check(ricartAgrawala, { nodes: 3, faults: { reorder: true } });
 */
export async function check(
  algorithm: Algorithm,
  options: CheckOptions = {},
): Promise<CheckResult> {
  const {
    safety,
    reduction = true,
    bounds,
    punctual,
    limits,
    signal,
    onProgress,
    ...scenario
  } = options;
  const budget = new ResourceBudget(limits, signal);
  const { setup, allowances } = everySchedule(algorithm, scenario);
  const allBounds = { ...algorithm.bounds, ...bounds } as Record<string, number>;
  assertBoundsExist(setup, allBounds);
  const weights = progressWeights(setup, allowances, reduction);
  const isPunctual = punctual ?? algorithm.punctual ?? false;
  const checkWith = async (timed: boolean): Promise<CheckResult> => {
    const model = new Model(setup, budget, {
      allowances,
      bounds: allBounds,
      timed,
      punctual: isPunctual,
      weights,
    });
    const driver = new CheckDriver(model, { cycles: !safety, reduction }, (states) =>
      onProgress?.({ states, seconds: budget.seconds }),
    );
    const outcome = await driver.run();
    return {
      verdict: outcome.violation ? 'violated' : outcome.stopped ? 'incomplete' : 'holds',
      states: driver.states,
      transitions: driver.search?.transitions ?? 0,
      seconds: budget.seconds,
      scenario: setup.scenario,
      properties: setup.properties.map(({ name }) => name),
      bounds: Object.fromEntries(
        [...model.exceeded, ...model.capped].map((key) => [key, allBounds[key]]),
      ),
      punctual: isPunctual,
      unreached: driver.search?.finished ? unreached(model) : { states: [], transitions: [] },
      ...outcome,
    };
  };
  // Clocks cost much, and most algorithms need none.
  return checkWith(isPunctual).catch((error) => {
    if (!(error instanceof TimerArmed)) throw error;
    budget.releaseAll();
    return checkWith(true);
  });
}

/** Drops all that a scenario says about when. Its scheduled faults may strike their targets at any time. */
function everySchedule(
  algorithm: Algorithm,
  scenario: Scenario,
): { setup: Setup; allowances: FaultAllowance[] } {
  const given = new Setup(algorithm, { ...scenario, delay: scenario.delay ?? 1 }).scenario;
  const scheduled = scheduledFaultsOf(given);
  const faults: FaultBudgets = { ...given.faults };
  for (const { kind, targets } of scheduled) {
    const key = targets?.length === 1 ? (`${kind}:${processName(targets[0])}` as const) : kind;
    faults[key] = (faults[key] ?? 0) + 1;
  }
  const setup = new Setup(algorithm, {
    ...given,
    faults,
    schedule: [],
    order: [],
    until: {},
    drift: 0,
  });
  return { setup, allowances: [...budgetsOf(given), ...scheduled] };
}

/** Under a misspelt key, a bound would do nothing. */
function assertBoundsExist(setup: Setup, bounds: Record<string, number>): void {
  const added = Object.keys(bounds).filter((key) => !(key in (setup.algorithm.bounds ?? {})));
  if (added.length === 0) return;
  const keys = setup.members.flatMap((_, index) => {
    const drawn = Object.fromEntries(setup.openInputs(index).map(([name]) => [name, 0]));
    const host = new Host(setup.machineOf(index), { ...setup.inputOf(index), ...drawn });
    return Object.keys(host.start().snapshot.context ?? {});
  });
  const unknown = added.find((key) => !keys.includes(key));
  if (unknown === undefined) return;
  throw new QuorateError(
    `There is no context key "${unknown}" to bound. ${suggest(unknown, [...new Set(keys)])}`,
  );
}
