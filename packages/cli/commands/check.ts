import type { WorkerOptions } from 'node:worker_threads';
import type { Command } from 'commander';
import { check } from '../../check/check.js';
import { DEFAULT_LIMITS } from '../../check/limits.js';
import { describeCheck } from '../../check/report/verdict-text.js';
import type { StartThread } from '../../check/threads/crew.js';
import { threadCount, CHECK_THREADS_MAX } from '../../api/threads.js';
import { packageFile } from '../files.js';
import { parseWhole, refuse } from '../../formats/value-parsers.js';
import { addScenarioFlags, flag, jsonFlag, scenarioFlagsBut, wholeFlag } from '../input/flags.js';
import { counted } from '../output/output.js';
import { report, withProgress, type SearchFlags } from '../output/search-progress.js';
import { addTarget, withTarget, type Target } from '../input/target.js';

interface Flags extends SearchFlags {
  safety?: boolean;
  reduction: boolean;
  punctual?: boolean;
  bound?: Record<string, number>;
  maxStates?: number;
  maxMemory?: number;
  maxSeconds?: number;
  threads?: number;
}

const EXAMPLES = `
Requests are made at any time, and a message takes any time up to the longest --delay.

Examples:
  quorate check ricart-agrawala --nodes 3
  quorate check lamport --nodes 2 --faults reorder --trace bug.json
  quorate check ./my-mutex.ts --requests 2,1,1 --faults crash=1`;

function parseBound(text: string, previous: Flags['bound']): Record<string, number> {
  const [name, value] = text.split('=').map((part) => part.trim());
  if (!name || value === undefined) refuse('name=number, such as term=3', text);
  return { ...previous, [name]: parseWhole(value) };
}

export function define(command: Command): void {
  const untimed = scenarioFlagsBut(
    'hold',
    'think',
    'jitter',
    'serial',
    'drift',
    'seed',
    'until',
    'partialSends',
    'skew',
  );
  const memory = `stop at this much memory (default: ${DEFAULT_LIMITS.memoryMb})`;
  addScenarioFlags(addTarget(command), untimed)
    .description('Explores every schedule, and shows a shortest counterexample if there is one.')
    .optionsGroup('Search:')
    .option('--safety', 'skip the search for starvation cycles; deadlocks still count')
    .option('--no-reduction', 'visit every state, and keep each to the end')
    .option('--punctual', 'every message takes exactly the longest delay')
    .option('--no-punctual', 'try every delay, even if the algorithm declares otherwise')
    .addOption(flag('--bound <name=max>', 'bound a context key; may be repeated', parseBound))
    .addOption(wholeFlag('--max-states <n>', 'stop after so many states', 1))
    .addOption(wholeFlag('--max-memory <mb>', memory, 1))
    .addOption(wholeFlag('--max-seconds <n>', 'stop after so many seconds', 1))
    .addOption(
      wholeFlag(
        '--threads <n>',
        'how many threads (default: one for each core, in a long search)',
        1,
        CHECK_THREADS_MAX,
      ),
    )
    .optionsGroup('Output:')
    .option('--trace <file>', 'save the counterexample here, and not in a temporary folder')
    .addOption(jsonFlag())
    .addHelpText('after', EXAMPLES)
    .action((name: string, flags: Flags) =>
      withTarget(name, flags, (target) => run(target, flags)),
    );
}

const startThread: StartThread = (options) => {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  return new Worker(packageFile('dist/packages/cli/check-worker.js'), options as WorkerOptions);
};

async function run(target: Target, flags: Flags): Promise<void> {
  const { algorithm, scenario } = target;
  const { safety, reduction, punctual, bound: bounds } = flags;
  const limits = { states: flags.maxStates, memoryMb: flags.maxMemory, seconds: flags.maxSeconds };
  const result = await withProgress(target, flags, (signal, progress, remark) =>
    check(algorithm, {
      ...scenario,
      ...{ safety, reduction, punctual, bounds, limits, signal },
      helpers: {
        count: threadCount(flags.threads, CHECK_THREADS_MAX),
        isForced: flags.threads !== undefined,
        starter: () => startThread,
      },
      onProgress({ states, seconds, advice }) {
        if (advice) remark(`This is taking long. ${advice}`);
        progress(counted(states, 'state'), seconds);
      },
      onViolation({ property, explanation, steps }) {
        const found = `${property} is violated after ${counted(steps.length, 'step')}. ${explanation}`;
        if (!flags.json)
          remark(
            `${found}\nLooking for a shorter or graver counterexample. Ctrl-C shows the best so far.`,
          );
      },
    }),
  );
  await report(target, flags, result, describeCheck(algorithm, { ...scenario, safety }, result));
}
