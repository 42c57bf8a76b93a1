import { Worker } from 'node:worker_threads';
import type { Command } from 'commander';
import { DEFAULT_RUNS, sweep } from '../../check/index.js';
import { describeSweep } from '../../check/report/verdict-text.js';
import { SweepThreads, type Assignment } from '../../check/sweep/threads.js';
import { threadCount, THREADS_MAX } from '../../api/threads.js';
import { addScenarioFlags, jsonFlag, scenarioFlagsBut, wholeFlag } from '../input/flags.js';
import { counted } from '../output/output.js';
import { report, withProgress, type SearchFlags } from '../output/search-progress.js';
import { packageFile } from '../files.js';
import { addTarget, withTarget, type Target } from '../input/target.js';

interface Flags extends SearchFlags {
  runs?: number;
  threads?: number;
}

const EXAMPLES = `
Seeds count up from --seed, and --jitter is the longest delay unless you give another.

Examples:
  quorate sweep maekawa-published --nodes 8 --quorums grid
  quorate sweep bully --nodes 12 --faults crash=2 --runs 10000`;

export function define(command: Command): void {
  addScenarioFlags(addTarget(command), scenarioFlagsBut('partialSends', 'skew'))
    .description('Runs many seeds, for sizes too large to check, and shrinks a failure.')
    .optionsGroup('Search:')
    .addOption(
      wholeFlag(
        '--runs <n>',
        `how many seeds (default: ${DEFAULT_RUNS}, or more if runs are short)`,
        1,
        1e9,
      ),
    )
    .addOption(
      wholeFlag('--threads <n>', 'how many threads (default: one for each core)', 1, THREADS_MAX),
    )
    .optionsGroup('Output:')
    .option('--trace <file>', 'save the counterexample here, and not in a temporary folder')
    .addOption(jsonFlag())
    .addHelpText('after', EXAMPLES)
    .action((name: string, flags: Flags) =>
      withTarget(name, flags, (target) => run(target, flags)),
    );
}

async function run(target: Target, flags: Flags): Promise<void> {
  const { algorithm, scenario } = target;
  const threads = new SweepThreads();
  const others = threadCount(flags.threads) - 1;
  const worker = (workerData: Assignment): Worker =>
    new Worker(packageFile('dist/packages/cli/sweep-worker.js'), { workerData });
  const result = await withProgress(target, flags, (signal, progress) =>
    sweep(algorithm, {
      ...scenario,
      runs: flags.runs,
      signal,
      helpers: (resolved) =>
        threads.start(others, () =>
          worker({
            source: target.source,
            export: target.export,
            properties: flags.properties,
            scenario: resolved,
          }),
        ),
      onProgress: ({ runs, seconds }) => progress(counted(runs, 'run'), seconds),
    }).finally(() => threads.stop()),
  );
  await report(target, flags, result, describeSweep(algorithm, result));
}
