/** Opens a trace whose catalogue chart has changed since, from the steps that it records. */
import { QuorateError, type Algorithm, type Trace } from '../../core/index.js';
import { writeTrace } from '../../formats/trace-text.js';
import { writeOutput } from '../files.js';
import { changeOf } from '../input/outdated.js';
import { Narrator, printMetrics, printVerdict, type StoryLength } from '../output/narration.js';
import { exitWith, note, paint, print, printJson, wrap } from '../output/output.js';
import { recordedResult } from '../output/recorded-result.js';
import { describeScenario } from '../../render/scenario-summary.js';

interface Flags {
  story: StoryLength;
  trace?: string;
  json?: boolean;
  inspect?: boolean;
}

export function showRecorded(algorithm: Algorithm, trace: Trace, flags: Flags): void {
  const changed = changeOf(trace);
  if (flags.inspect) throw new QuorateError(`--inspect: ${changed}, so it cannot be played.`);
  const { scenario, steps, verdict, violation } = trace;
  const result = recordedResult(algorithm, trace);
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
  printMetrics(algorithm, result, scenario.nodes.length);
  if (violation) printVerdict({ verdict, violation }, algorithm);
  else print(`The recorded verdict is "${verdict}".`);
}
