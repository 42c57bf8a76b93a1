import type { Algorithm, ResolvedScenario, Scenario, Verdict } from '../core/index.js';
import { leftOutOf, type LeftOutReport } from '../semantics/index.js';
import { ResourceBudget, type Limits } from './limits.js';
import { ModelTooCoarse, type Detail } from './model/context.js';
import { Model } from './model/model.js';
import { assertBoundsExist, assertTimeIsModelled, everySchedule } from './question.js';
import { reductionsFor, type ReductionName } from './reduction/reduction.js';
import { progressWeights } from './reduction/sweep-line.js';
import { neverTrue, type Counterexample } from './report/counterexample.js';
import { growth, keyOrderAdvice, unreached, type Unreached } from './report/diagnosis.js';
import { verdictsOf, type PropertyVerdict } from './report/verdicts.js';
import { CheckDriver, type SearchOutcome } from './search/driver.js';
import type { Threads } from './threads/parallel-search.js';

const ADVICE_SECONDS = 10;

export interface CheckOptions extends Scenario {
  /** Skip the search for starvation cycles. Deadlocks still count. */
  safety?: boolean;
  /**
   * If false, every move is made and every state is visited and kept. A list names the reductions
   * to use. The verdict is always the same.
   */
  reduction?: boolean | readonly ReductionName[];
  /** In place of the algorithm's own bounds on these context keys. */
  bounds?: Readonly<Record<string, number>>;
  /** Every message takes exactly the longest delay. By default, as the algorithm declares. */
  punctual?: boolean;
  limits?: Limits;
  /** Other threads that can share a long search. */
  helpers?: Threads;
  /** Stops the search, which then says `incomplete`. */
  signal?: AbortSignal;
  /** `advice` comes once, if the search has run for a while: what is growing, and what to try. */
  onProgress?(progress: { states: number; seconds: number; advice?: string }): void;
  /** Hears of a violation at once, while the search goes on for a shorter or a graver one. */
  onViolation?(violation: Counterexample['violation']): void;
}

export interface CheckResult extends SearchOutcome {
  /** It is `holds` only if every property does. */
  verdict: Verdict;
  /** The verdict on each property, by its name. */
  verdicts: Record<string, PropertyVerdict>;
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
  /** The declared counters, if the verdict relies on their values being relative. */
  counters: string[];
  /** Empty unless every state was visited. */
  unreached: Unreached;
  /** Changes to the chart that would make the search smaller. */
  advice: string[];
  /** The reductions that left states or moves out of the last search. */
  reductions: ReductionName[];
  /** How many threads shared the search. */
  threads: number;
  /** The real effects that did not run, if there were any. */
  leftOut?: LeftOutReport;
}

/** Explores every schedule of a scenario, and gives a shortest counterexample if there is one. */
export async function check(
  algorithm: Algorithm,
  options: CheckOptions = {},
): Promise<CheckResult> {
  const {
    safety,
    reduction = true,
    bounds: given,
    punctual: chosen,
    limits,
    helpers,
    signal,
    onProgress,
    onViolation,
    ...scenario
  } = options;
  const budget = new ResourceBudget(limits, signal);
  const question = everySchedule(algorithm, scenario);
  const { setup, allowances } = question;
  const bounds = { ...algorithm.bounds, ...given } as Record<string, number>;
  const punctual = chosen ?? algorithm.punctual ?? false;
  const reductions = reductionsFor(reduction);
  const weights = progressWeights(setup, allowances, reductions.has('layers'));
  const report = (states: number): void => onProgress?.({ states, seconds: budget.seconds });
  assertBoundsExist(setup, bounds);
  // Most algorithms need neither clocks nor the last states of crashed processes, and both cost much.
  const details = new Set<Detail>(punctual ? ['clocks'] : []);
  for (;;) {
    if (details.has('clocks')) assertTimeIsModelled(question);
    const model = new Model(setup, budget, { allowances, bounds, details, punctual, weights });
    try {
      let isAdvised = false;
      const advise = (states: number): void => {
        if (isAdvised || budget.seconds < ADVICE_SECONDS) return report(states);
        isAdvised = true;
        onProgress?.({ states, seconds: budget.seconds, advice: growth(model) });
      };
      const isAutomatic = reduction === true;
      return await judge(
        model,
        new CheckDriver(model, {
          cycles: !safety,
          reductions,
          isAutomatic,
          threads: helpers,
          onProgress: advise,
          onViolation,
        }),
      );
    } catch (error) {
      if (!(error instanceof ModelTooCoarse)) throw error;
      details.add(error.needs);
      budget.releaseAll();
    }
  }
}

async function judge(model: Model, driver: CheckDriver): Promise<CheckResult> {
  const { setup, options, budget } = model;
  const outcome = await driver.run();
  const { search, used, threads } = driver.coverage;
  const { cycles } = driver.options;
  const verdicts = verdictsOf(model, search, {
    cycles,
    violation: outcome.violation,
    stopped: outcome.stopped?.explanation,
  });
  const first = (verdict: Verdict): (typeof setup.properties)[number] | undefined =>
    setup.properties.find(({ name }) => verdicts[name].verdict === verdict);
  const [violated, undecided] = [first('violated'), first('incomplete')];
  if (violated) outcome.violation ??= neverTrue(violated);
  else if (undecided)
    outcome.stopped ??= { reason: 'bound', explanation: verdicts[undecided.name].reason! };
  else if (search?.states === 0)
    outcome.stopped ??= {
      reason: 'bound',
      explanation: 'The first state is already past a bound.',
    };
  return {
    verdict: outcome.violation ? 'violated' : outcome.stopped ? 'incomplete' : 'holds',
    verdicts,
    states: driver.states,
    transitions: search?.transitions ?? 0,
    seconds: budget.seconds,
    scenario: setup.scenario,
    properties: setup.properties.map(({ name }) => name),
    bounds: Object.fromEntries(
      [...model.exceeded, ...model.capped].map((key) => [key, options.bounds[key]]),
    ),
    punctual: options.punctual,
    counters: model.builder.counters?.used ? [...setup.algorithm.counters!] : [],
    unreached: search?.finished
      ? unreached(driver.coverage.model)
      : { states: [], transitions: [] },
    advice: keyOrderAdvice(model),
    reductions: [...used],
    threads,
    ...leftOutOf(setup),
    ...outcome,
  };
}
