import type { Command } from 'commander';
import { QuorateError, resolveScenario } from '../../core/index.js';
import type { Observer } from '../../semantics/index.js';
import { writeTrace } from '../../formats/trace-text.js';
import { parseAddress } from '../../formats/value-parsers.js';
import { Simulation, replay } from '../../sim/index.js';
import { areRecords, checkOutput, writeOutput } from '../files.js';
import {
  addScenarioFlags,
  addServeFlags,
  choiceFlag,
  flag,
  flagName,
  jsonFlag,
  scenarioFlagsBut,
  wholeFlag,
} from '../input/flags.js';
import type { InspectFlags } from '../servers/inspector-server.js';
import {
  printMetrics,
  printVerdict,
  Narrator,
  STORY_LENGTHS,
  type StoryLength,
} from '../output/narration.js';
import {
  exitWith,
  isRead,
  note,
  paint,
  print,
  printed,
  printJson,
  wrap,
} from '../output/output.js';
import { headingOf } from '../../render/scenario-summary.js';
import { addTarget, withTarget, type Target, type TargetFlags } from '../input/target.js';
import { printLeftOut } from '../output/left-out.js';
import { isOutdated } from '../input/outdated.js';
import { showRecorded } from './run-recorded.js';

interface Flags extends TargetFlags, InspectFlags {
  story: StoryLength;
  trace?: string;
  json?: boolean;
  inspect?: boolean;
}

const EXAMPLES = `
Examples:
  quorate run ricart-agrawala --nodes 5 --delay 1
  quorate run bully --nodes 8 --down 8 --start 1
  quorate run ./my-mutex.ts --faults loss=1 --seed 7 --trace run.json
  quorate run run.json --algorithm ./my-mutex.ts
  quorate run a.ndjson b.ndjson --algorithm ./my-mutex.ts`;

export function define(command: Command): void {
  addScenarioFlags(addTarget(command))
    .argument('[records...]', 'after one record of a real run, those of its other nodes')
    .description('Runs an algorithm once on a simulated network, or replays a trace or a real run.')
    .optionsGroup('Output:')
    .addOption(
      choiceFlag('--story <length>', 'how much to tell', STORY_LENGTHS).default('brief', 'brief'),
    )
    .option('--trace <file>', 'save the run as a trace')
    .addOption(jsonFlag())
    .optionsGroup('Inspector:')
    .option('--inspect', 'play the run in the XState inspector, which is hosted at stately.ai')
    .addOption(
      flag('--inspector-url <url>', 'another inspector', parseAddress).implies({ inspect: true }),
    )
    .addOption(wholeFlag('--pace <ms>', 'time for each step (default: 800)', 0, 60_000));
  addServeFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (name: string, others: string[], flags: Flags) =>
      areRecords([name, ...others])
        ? (await import('./run-records.js')).showRecords([name, ...others], flags)
        : withTarget(name, flags, (target) => run(target, flags)),
    );
}

function checkFlags({ trace, files }: Target, flags: Flags): void {
  const setting = trace && scenarioFlagsBut().find((name) => flags[name] !== undefined);
  if (setting) {
    throw new QuorateError(
      `${flagName(setting)}: a trace is replayed as it was recorded. Leave the flag out.`,
    );
  }
  const idle = (['pace', 'port'] as const).find((name) => flags[name] !== undefined);
  if (idle && !flags.inspect) throw new QuorateError(`--${idle}: it needs --inspect.`);
  if (flags.trace !== undefined) checkOutput(flags.trace, files);
}

function printHeading({ algorithm, scenario, title, description }: Target): void {
  const setting = headingOf(algorithm, resolveScenario(algorithm, scenario), {
    seed: true,
    events: true,
  });
  if (title) print(paint('bold', wrap(title)));
  if (description) print(wrap(description), '');
  print(paint('bold', wrap(setting)));
  if (algorithm.lesson && !description) print(wrap(`A lesson. ${algorithm.lesson.flaw}`));
  print('');
}

async function play(target: Target, observers: Observer[], keep: boolean): Promise<Simulation> {
  const { algorithm, scenario, trace } = target;
  if (trace) return replay(algorithm, trace, { observers });
  const system = new Simulation(algorithm, scenario, { trace: keep, observers }, { actors: false });
  while (system.step()) {
    if (process.stdout.writableNeedDrain && isRead()) await printed();
  }
  return system;
}

async function playAndTell(target: Target, flags: Flags): Promise<Simulation> {
  const keep = flags.trace !== undefined;
  if (flags.json) return play(target, [], keep);
  const { story } = flags;
  const narrator =
    story !== 'none' &&
    new Narrator(
      target.algorithm,
      resolveScenario(target.algorithm, target.scenario),
      story,
      target.trace?.violation?.cycleStart,
    );
  // The heading waits for the first step, so that a scenario which is refused prints nothing.
  let begun = false;
  const begin = (): void => {
    if (!begun) printHeading(target);
    begun = true;
  };
  try {
    const system = await play(target, [{ stepped: begin }, ...(narrator ? [narrator] : [])], keep);
    begin();
    return system;
  } finally {
    // The steps that led to a machine's failure are the best clue to it.
    if (begun && narrator) narrator.finish();
  }
}

async function run(target: Target, flags: Flags): Promise<void> {
  checkFlags(target, flags);
  const { algorithm, source, trace } = target;
  if (trace?.algorithm === source && (await isOutdated(trace)))
    return showRecorded(algorithm, trace, flags);
  const system = await playAndTell(target, flags);
  const result = system.result();
  const { nodes, property, seed } = system.scenario;
  if (flags.trace !== undefined) writeOutput(flags.trace, writeTrace(system.trace()));
  if (flags.json) {
    printJson({ algorithm: algorithm.name, nodes, seed, ...result });
  } else {
    printMetrics(algorithm, result, nodes.length);
    printVerdict(result, algorithm, property);
    printLeftOut(result.leftOut);
    if (flags.trace !== undefined) note(`The trace is in ${flags.trace}.`);
  }
  if (target.trace && target.trace.verdict !== result.verdict) {
    note(
      `The trace was saved with the verdict "${target.trace.verdict}". Have the properties changed?`,
    );
  }
  exitWith(result.verdict);
  if (flags.inspect)
    await (await import('../servers/inspector-server.js')).serveInspector(target, result, flags);
}
