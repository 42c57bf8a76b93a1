/** Makes a branch of the records of a real run. It can be watched, but not steered. */
import { formatNumber } from '../../core/format-number.js';
import { QuorateError } from '../../core/index.js';
import { readRecords } from '../../formats/record.js';
import { RecordedRun } from '../../sim/record/recorded-run.js';
import { RecordedSetup } from '../../sim/record/setup.js';
import { branchOf, type Branch } from './branch.js';
import { algorithmNamed, type Library } from './library.js';
import { checkSize, LIMITS } from './limits.js';
import { Recorder } from './recorder.js';
import { partsOf, type TextFile } from './source.js';

export async function openRealRun(
  file: TextFile,
  chosen: string | undefined,
  library: Library,
): Promise<Branch> {
  const records = readRecords(partsOf(file));
  const name = chosen ?? records.incarnations[0].start.algorithm;
  const algorithm = await algorithmNamed(name, library);
  if (!algorithm)
    throw new QuorateError(
      `These are records of "${name}". Give its file to "quorate lab" with --algorithm.`,
    );
  const setup = new RecordedSetup(algorithm, records);
  checkSize({ nodes: setup.members.length });
  const recorder = new Recorder();
  const run = new RecordedRun(setup, recorder.options);
  while (run.steps.length < LIMITS.steps && run.step()) recorder.judge(run);
  const branch = branchOf(run.trace(), algorithm, recorder);
  const { unknown, waiting } = run.result();
  const text = `The lab shows at most ${formatNumber(LIMITS.steps)} steps.`;
  return {
    ...branch,
    // A step that the chart could not have made breaks no property, so the recorder misses it.
    breaches: recorder.breaches.length > 0 ? recorder.breaches : branch.breaches,
    real: { unknown: waiting ? [waiting, ...unknown] : unknown },
    interruption: run.steps.length < LIMITS.steps ? undefined : { isError: false, text },
  };
}
