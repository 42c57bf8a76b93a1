import {
  MachineError,
  Setup,
  type Algorithm,
  type Scenario,
  type Violation,
} from '../../core/index.js';
import { FastRuns } from './memoized-runner.js';
import { watchingAmbient } from '../cache/purity.js';

/** What a range of seeds has shown. It is plain JSON, so that it can come from another thread. */
export interface Findings {
  runs: number;
  steps: number;
  /** The lowest seed with each kind of violation. */
  failures: { [Kind in Violation['kind']]?: number };
  /** The lowest seed whose run had no verdict. */
  undecided?: { seed: number; waiting?: string };
  /** The `sometimes` properties that some run made true. */
  witnessed: string[];
}

/** Runs `count` seeds from `first` on. It stops early at a safety violation or an undecided run. */
export type Scan = (first: number, count: number) => Findings | Promise<Findings>;

export class Scanner {
  readonly runs: FastRuns;

  constructor(readonly setup: Setup) {
    this.runs = new FastRuns(setup);
  }

  scan(first: number, count: number): Findings {
    const findings: Findings = { runs: 0, steps: 0, failures: {}, witnessed: [] };
    const hopes = this.setup.properties.filter(({ sometimes }) => sometimes).length;
    for (let seed = first; seed < first + count; seed++) {
      try {
        const run = this.runs.start(seed);
        while (run.advance());
        const { verdict, violation, waiting } = run.outcome();
        findings.runs++;
        findings.steps += run.engine.steps;
        if (findings.witnessed.length < hopes) {
          const names = run.engine.judge.witnessed().map(({ name }) => name);
          findings.witnessed = [...new Set([...findings.witnessed, ...names])];
        }
        if (violation) findings.failures[violation.kind] ??= seed;
        if (verdict === 'incomplete') findings.undecided = { seed, waiting };
      } catch (error) {
        if (!(error instanceof MachineError)) throw error;
        throw new MachineError(`${error.message}\nThat was with seed ${seed}.`, {
          cause: error.cause,
        });
      }
      if (findings.failures.safety !== undefined || findings.undecided) break;
    }
    return findings;
  }
}

export const scanWith =
  (scanner: Scanner): Scan =>
  (first, count) =>
    watchingAmbient(() => scanner.scan(first, count));

/** For another thread to help with a sweep. `scenario` is the one that `helpers` was given. */
export const createScan = (algorithm: Algorithm, scenario: Scenario): Scan =>
  scanWith(new Scanner(new Setup(algorithm, scenario)));
