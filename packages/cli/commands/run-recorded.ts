/** Opens a trace whose catalogue chart has changed since, from the steps that it records. */
import { changedCharts } from '../../../machines/catalogue.js';
import { QuorateError, type Trace } from '../../core/index.js';
import { writeTrace } from '../../formats/trace-text.js';
import { measure, replay } from '../../sim/index.js';
import { writeOutput } from '../files.js';
import type { Target } from '../input/target.js';
import { Narrator, printMetrics, printVerdict, type StoryLength } from '../output/narration.js';
import { exitWith, note, paint, print, printJson, wrap } from '../output/output.js';
import { describeScenario } from '../output/scenario-summary.js';

interface Flags {
  story: StoryLength;
  trace?: string;
  json?: boolean;
  inspect?: boolean;
}

/** Whether the target is a trace that its catalogue chart, which has changed, cannot replay. */
export function isOutdated(target: Target): target is Target & { trace: Trace } {
  const { algorithm, source, trace } = target;
  if (!trace || trace.algorithm !== source || !changedCharts.includes(source)) return false;
  try {
    replay(algorithm, trace);
    return false;
  } catch (error) {
    if (error instanceof QuorateError) return true;
    throw error;
  }
}

export function showRecorded({ algorithm, trace }: Target & { trace: Trace }, flags: Flags): void {
  const changed = `The chart of "${algorithm.name}" has changed since this trace was made`;
  if (flags.inspect) throw new QuorateError(`--inspect: ${changed}, so it cannot be played.`);
  const { scenario, steps, verdict, violation } = trace;
  const result = {
    ...measure(steps, algorithm),
    steps: steps.length,
    time: steps.at(-1)?.time ?? 0,
  };
  if (flags.trace !== undefined) writeOutput(flags.trace, writeTrace(trace));
  exitWith(verdict);
  const notice = `${changed}. These are its recorded steps and verdict; nothing was run again.`;
  if (flags.json) {
    const { nodes, seed } = scenario;
    note(notice);
    printJson({
      algorithm: algorithm.name,
      nodes,
      seed,
      recorded: true,
      verdict,
      violation,
      ...result,
    });
    return;
  }
  print(paint('bold', wrap(`${algorithm.name}: ${describeScenario(scenario)}`)));
  print(paint('yellow', wrap(notice)), '');
  if (flags.story !== 'none') {
    const narrator = new Narrator(algorithm, scenario, flags.story, violation?.cycleStart);
    for (const step of steps) narrator.stepped(step, undefined);
    narrator.finish();
  }
  printMetrics(algorithm, { ...result, leaders: {}, convergedAt: null }, scenario.nodes.length);
  if (violation) printVerdict({ verdict, violation }, algorithm);
  else print(`The recorded verdict is "${verdict}".`);
}
