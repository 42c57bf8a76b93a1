import { Setup } from '../core/index.js';
import type {
  Algorithm,
  FaultBudgets,
  ResolvedScenario,
  Scenario,
  Verdict,
} from '../core/index.js';
import { unreached, type Unreached } from './report/diagnosis.js';
import { Inquiry, type Findings } from './search/driver.js';
import { Allowance, type Limits } from './limits.js';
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

export interface CheckResult extends Findings {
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
  const allowance = new Allowance(limits, signal);
  const allBounds = { ...algorithm.bounds, ...bounds } as Record<string, number>;
  const model = new Model(everySchedule(algorithm, scenario), allowance, {
    bounds: allBounds,
    punctual: punctual ?? algorithm.punctual ?? false,
    staged: reduction,
  });
  const inquiry = new Inquiry(model, { cycles: !safety, reduction }, (states) =>
    onProgress?.({ states, seconds: allowance.seconds }),
  );
  const findings = await inquiry.conduct();
  return {
    verdict: findings.violation ? 'violated' : findings.stopped ? 'incomplete' : 'holds',
    states: inquiry.states,
    transitions: inquiry.search?.transitions ?? 0,
    seconds: allowance.seconds,
    scenario: model.setup.scenario,
    properties: model.setup.properties.map(({ name }) => name),
    bounds: Object.fromEntries([...model.exceeded].map((key) => [key, allBounds[key]])),
    punctual: model.punctual,
    unreached: inquiry.search?.finished ? unreached(model) : { states: [], transitions: [] },
    ...findings,
  };
}

/** Drops all that a scenario says about when. Its scheduled faults may strike at any time. */
function everySchedule(algorithm: Algorithm, scenario: Scenario): Setup {
  const given = new Setup(algorithm, { ...scenario, delay: scenario.delay ?? 1 }).scenario;
  const faults: FaultBudgets = { ...given.faults };
  for (const { kind } of [...given.schedule, ...given.order]) {
    if (kind === 'application' || kind === 'deliver' || kind === 'host' || kind === 'resume')
      continue;
    if (kind !== 'timeout') faults[kind] = (faults[kind] ?? 0) + 1;
  }
  const early = given.schedule.filter(({ kind }) => kind === 'timeout').length;
  faults.early = (faults.early ?? 0) + early;
  return new Setup(algorithm, { ...given, faults, schedule: [], order: [], until: {}, drift: 0 });
}
