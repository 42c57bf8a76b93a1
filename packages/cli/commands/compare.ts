import type { Command } from 'commander';
import { loadCatalogue } from '../../../machines/catalogue.js';
import { familyOf, QuorateError, SCENARIO_LIMITS, suggest } from '../../core/index.js';
import type { Algorithm } from '../../core/index.js';
import { itemsOf, parseWhole, refuse } from '../../formats/value-parsers.js';
import { comparisonSvg } from '../../render/plot.js';
import { comparisonCsv } from '../../sim/analysis/compare-csv.js';
import { compare, LOADS, type Comparison, type Load } from '../../sim/analysis/compare.js';
import { comparisonTable } from '../output/comparison-table.js';
import { addFigureFlags, writeFigure, formatOf, type FigureFlags } from '../output/figure.js';
import { checkOutput } from '../files.js';
import { addScenarioFlags, choiceFlag, flag, scenarioOf, wholeFlag } from '../input/flags.js';
import type { ScenarioFlags } from '../input/flags.js';
import { algorithmAt, locateError, isAlgorithmFile } from '../input/target.js';

const FORMATS = ['table', 'json', 'csv', 'svg'] as const;

interface Flags extends Omit<ScenarioFlags, 'nodes' | 'requests'>, FigureFlags {
  nodes?: number[];
  requests?: number;
  load?: Load;
  crashes: boolean;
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
    .option('--no-crashes', 'leave out the runs with a crash');
  addScenarioFlags(command, ['delay', 'hold', 'serial', 'seed', 'option', 'quorums']);
  addFigureFlags(command, FORMATS).action(run);
}

async function algorithmsNamed(names: readonly string[]): Promise<Algorithm[]> {
  const all = await loadCatalogue();
  const namesOf = (algorithm: Algorithm): string[] => [familyOf(algorithm).name, algorithm.name];
  const chosen = new Set<Algorithm>();
  for (const name of names) {
    const found = isAlgorithmFile(name)
      ? [await algorithmAt(name)]
      : all.filter((algorithm) => namesOf(algorithm).includes(name.toLowerCase()));
    if (found.length === 0) {
      const known = new Set([...all.map((one) => familyOf(one).name), ...all.flatMap(namesOf)]);
      throw new QuorateError(
        `There is no family or algorithm "${name}". ${suggest(name, [...known])}`,
      );
    }
    // A file may well hold its author's version of a catalogue algorithm, under the same name.
    const clashes =
      isAlgorithmFile(name) && [...all, ...chosen].some((one) => one.name === found[0].name);
    for (const algorithm of found) chosen.add(clashes ? { ...algorithm, name } : algorithm);
  }
  return [...chosen];
}

async function run(names: string[], flags: Flags): Promise<void> {
  const format = formatOf(flags, FORMATS);
  const algorithms = await algorithmsNamed(names.length > 0 ? names : ['mutex']);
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
    rows = compare(algorithms, workload);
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
