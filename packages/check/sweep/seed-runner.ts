import {
  MachineError,
  Setup,
  type Algorithm,
  type Scenario,
  type Violation,
} from '../../core/index.js';
import { leftOutOf, type LeftOutReport } from '../../semantics/index.js';
import { MemoizedRunner } from './memoized-runner.js';
import { withImpurityProbe } from '../cache/purity.js';

/** What a range of seeds has shown. It is plain JSON, so that it can come from another thread. */
export interface SeedBatchResult {
  runs: number;
  steps: number;
  /** The lowest seed with each kind of violation. */
  failures: { [Kind in Violation['kind']]?: number };
  /** The lowest seed whose run had no verdict. */
  undecided?: { seed: number; waiting?: string };
  /** The `sometimes` properties that some run made true. */
  witnessed: string[];
  /** What this thread has left out, in these runs or in earlier ones. */
  leftOut?: LeftOutReport;
}

/** Runs `count` seeds from `first` on. It stops early at a safety violation or an undecided run. */
export type RunSeeds = (first: number, count: number) => SeedBatchResult | Promise<SeedBatchResult>;

export class SeedRunner {
  readonly runs: MemoizedRunner;

  constructor(readonly setup: Setup) {
    this.runs = new MemoizedRunner(setup);
  }

  run(first: number, count: number): SeedBatchResult {
    const batch: SeedBatchResult = { runs: 0, steps: 0, failures: {}, witnessed: [] };
    const expected = this.setup.properties.filter(({ sometimes }) => sometimes).length;
    for (let seed = first; seed < first + count; seed++) {
      try {
        const run = this.runs.start(seed);
        while (run.advance());
        const { verdict, violation, waiting } = run.outcome();
        batch.runs++;
        batch.steps += run.engine.steps;
        if (batch.witnessed.length < expected) {
          const names = run.engine.properties.witnessed().map(({ name }) => name);
          batch.witnessed = [...new Set([...batch.witnessed, ...names])];
        }
        if (violation) batch.failures[violation.kind] ??= seed;
        if (verdict === 'incomplete') batch.undecided = { seed, waiting };
      } catch (error) {
        if (!(error instanceof MachineError)) throw error;
        throw new MachineError(`${error.message}\nThat was with seed ${seed}.`, {
          cause: error.cause,
        });
      }
      if (batch.failures.safety !== undefined || batch.undecided) break;
    }
    return { ...batch, ...leftOutOf(this.setup) };
  }
}

export const runnerOf =
  (runner: SeedRunner): RunSeeds =>
  (first, count) =>
    withImpurityProbe(() => runner.run(first, count));

/** For another thread to help with a sweep. `scenario` is the one that `helpers` was given. */
export const createSeedRunner = (algorithm: Algorithm, scenario: Scenario): RunSeeds =>
  runnerOf(new SeedRunner(new Setup(algorithm, scenario)));
