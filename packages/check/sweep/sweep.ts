import {
  budgetsOf,
  QuorateError,
  Setup,
  type Algorithm,
  type ResolvedScenario,
  type Scenario,
  type Verdict,
} from '../../core/index.js';
import { interruptsStep, specificationOf, type LeftOutReport } from '../../semantics/index.js';
import { replay } from '../../sim/index.js';
import { counterexampleOf, type Counterexample } from '../report/counterexample.js';
import { runTimeSliced } from '../time-slicing.js';
import { SeedRunner, runnerOf, type RunSeeds } from './seed-runner.js';
import { SeedScheduler } from './seed-scheduler.js';
import { Shrinker } from './shrink.js';

export interface SweepOptions extends Scenario {
  /** How many seeds, from `seed` on. */
  runs?: number;
  /** Stops the sweep, which then says `incomplete` unless it has found a violation. */
  signal?: AbortSignal;
  onProgress?(progress: { runs: number; seconds: number }): void;
  /** Starts other threads, each of which runs seeds. Not called for a short sweep. */
  helpers?(scenario: ResolvedScenario): Promise<RunSeeds>[];
}

export interface SweepResult extends Partial<Counterexample> {
  /** `holds` means that no run failed. Only `check` covers every run. */
  verdict: Verdict;
  runs: number;
  steps: number;
  seconds: number;
  /** What was run, with every default filled in. */
  scenario: ResolvedScenario;
  /** The seed that failed, before shrinking, or whose run had no verdict. */
  seed?: number;
  /** The real effects that did not run, if there were any. */
  leftOut?: LeftOutReport;
  /** Why there is no verdict. */
  stopped?: { reason: 'undecided' | 'interrupted' | 'unwitnessed'; explanation: string };
}

export const DEFAULT_RUNS = 1_000;

/** Runs a scenario with many seeds, and shrinks a failure. The result does not depend on `helpers`. */
export async function sweep(
  algorithm: Algorithm,
  options: SweepOptions = {},
): Promise<SweepResult> {
  const { runs = DEFAULT_RUNS, signal, onProgress, helpers, ...scenario } = options;
  const given = new Setup(algorithm, { ...scenario, order: [] }).scenario;
  if (!Number.isInteger(runs) || runs < 1 || given.seed + runs > 2 ** 32) {
    throw new QuorateError(`runs: expected a whole number from 1 to ${2 ** 32 - given.seed}.`);
  }
  // Requests that all come at time 0 would hide every bug that needs one to come late.
  const jitter = scenario.jitter ?? given.delay.max;
  const crashes = budgetsOf(given).some(({ kind }) => interruptsStep({ kind, partialSends: true }));
  const setup = new Setup(algorithm, { ...(crashes && { partialSends: true }), ...given, jitter });
  const runner = new SeedRunner(setup);
  const seeds = new SeedScheduler(given.seed, runs, { signal, onProgress });
  await seeds.share(runnerOf(runner), () => helpers?.(setup.scenario) ?? []);
  for (const claim of specificationOf(setup).claims) claim.assertPure();
  const { failures, undecided, witnessed, ...counts } = seeds.total;
  const result = (verdict: Verdict, more?: Partial<SweepResult>): SweepResult => ({
    verdict,
    ...counts,
    seconds: seeds.seconds,
    scenario: setup.scenario,
    ...more,
  });
  const seed = failures.safety ?? failures.liveness;
  if (seed !== undefined)
    return result('violated', { seed, ...(await shrunk(runner, seed, signal)) });
  if (undecided) {
    const explanation = `The run with seed ${undecided.seed} did not come to an end. ${undecided.waiting ?? ''}`;
    const stopped = { reason: 'undecided', explanation: explanation.trim() } as const;
    return result('incomplete', { seed: undecided.seed, stopped });
  }
  if (counts.runs < runs) {
    return result('incomplete', {
      stopped: { reason: 'interrupted', explanation: 'Interrupted.' },
    });
  }
  const unwitnessed = setup.properties.find(
    ({ name, sometimes }) => sometimes && !witnessed.includes(name),
  );
  if (!unwitnessed) return result('holds');
  const explanation = `None of these runs makes ${unwitnessed.name} true, but another may. Try more runs, or check.`;
  return result('incomplete', { stopped: { reason: 'unwitnessed', explanation } });
}

/** Shrinks the failure of a seed, and has live actors confirm what is left. */
async function shrunk(
  runner: SeedRunner,
  seed: number,
  signal?: AbortSignal,
): Promise<Counterexample> {
  const shrinker = new Shrinker(runner.runs, runner.setup, seed);
  await runTimeSliced(shrinker.shrink(), () => signal?.throwIfAborted()).catch((error) => {
    if (!signal?.aborted) throw error;
  });
  return counterexampleOf(replay(runner.setup.algorithm, shrinker.best, { logger: () => {} }));
}
