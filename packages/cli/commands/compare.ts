import type { Command } from 'commander';
import { SCENARIO_LIMITS } from '../../core/index.js';
import { itemsOf, parseWhole, refuse } from '../../formats/value-parsers.js';
import { comparisonSvg } from '../../render/plot.js';
import { comparisonCsv } from '../../sim/analysis/compare-csv.js';
import { LOADS, type Comparison, type Load } from '../../sim/analysis/compare.js';
import { comparisonTable } from '../output/comparison-table.js';
import { addFigureFlags, writeFigure, formatOf, type FigureFlags } from '../output/figure.js';
import { checkOutput } from '../files.js';
import { addScenarioFlags, choiceFlag, flag, scenarioOf, wholeFlag } from '../input/flags.js';
import type { ScenarioFlags } from '../input/flags.js';
import { algorithmsNamed } from '../input/algorithm-list.js';
import { locateError, isAlgorithmFile } from '../input/target.js';
import { compareOnThreads } from '../workers/compare-threads.js';
import { threadCount, THREADS_MAX } from '../../api/threads.js';

const FORMATS = ['table', 'json', 'csv', 'svg'] as const;

interface Flags extends Omit<ScenarioFlags, 'nodes' | 'requests'>, FigureFlags {
  nodes?: number[];
  requests?: number;
  load?: Load;
  crashes: boolean;
  threads?: number;
}

/** `5`, `3,7,13` or `2..10`. */
function parseSizes(text: string): number[] {
  const expected = `sizes from 1 to ${SCENARIO_LIMITS.nodes}, such as 5 or 3,7,13 or 2..10`;
  const sizes = itemsOf(text).flatMap((item) => {
    const [from, to = from, extra] = item.split(/\.\.|[-–]/).map(parseWhole);
    if (from < 1 || to < from || to > SCENARIO_LIMITS.nodes || extra) refuse(expected, text);
    return Array.from({ length: to - from + 1 }, (_, index) => from + index);
  });
  return sizes.length > 0 ? [...new Set(sizes)].sort((a, b) => a - b) : refuse(expected, text);
}

export function define(command: Command): void {
  command
    .description('Runs algorithms on one workload, and prints their costs beside their formulas.')
    .argument('[names...]', 'a family, or algorithms and algorithm files; by default mutex')
    .addOption(
      flag('--nodes <sizes>', 'numbers of processes: 5, 2..10, by default 3,7,13', parseSizes),
    )
    .addOption(choiceFlag('--load <load>', 'only this load', LOADS))
    .addOption(wholeFlag('--requests <n>', 'requests per process under heavy load', 1))
    .option('--no-crashes', 'leave out the runs with a crash')
    .addOption(
      wholeFlag('--threads <n>', 'how many threads (default: one for each core)', 1, THREADS_MAX),
    );
  addScenarioFlags(command, ['delay', 'hold', 'serial', 'seed', 'option', 'quorums']);
  addFigureFlags(command, FORMATS).action(run);
}

async function run(given: string[], flags: Flags): Promise<void> {
  const names = given.length > 0 ? given : ['mutex'];
  const format = formatOf(flags, FORMATS);
  const algorithms = await algorithmsNamed(names);
  if (flags.output !== undefined) checkOutput(flags.output, names.filter(isAlgorithmFile));
  const { delay, hold, serial, seed, options } = scenarioOf(flags);
  const { nodes: sizes, requests, load } = flags;
  const crashes = flags.crashes && format !== 'svg';
  const workload = {
    sizes,
    loads: load && [load],
    requests,
    crashes,
    delay,
    hold,
    serial,
    seed,
    options,
  };
  let rows: Comparison[];
  try {
    rows = await compareOnThreads(
      algorithms,
      { names, options: workload },
      threadCount(flags.threads),
    );
  } catch (error) {
    throw locateError(error, flags);
  }
  const writers = {
    table: () => comparisonTable(rows, workload),
    json: () => `${JSON.stringify(rows, null, 2)}\n`,
    csv: () => comparisonCsv(rows),
    svg: () => comparisonSvg(rows),
  };
  writeFigure(writers[format](), format, flags);
}
