/** Turns a source into what the page shows. Readers are loaded only when there is a file. */
import { catalogue } from '../../../machines/catalogue.js';
import type { Diagram } from '../../core/causality/diagram.js';
import { QuorateError, ScenarioError, suggest } from '../../core/index.js';
import type { Algorithm, Scenario } from '../../core/index.js';
import { forkAll, openTrace, runScenario, type Branch } from './branch.js';
import { exerciseDiagram } from './exercise.js';
import { LIMITS, refuseAbove } from './limits.js';
import type { DiagramFile, RunFile } from './read-file.js';
import { scenarioWith, type Clock, type Source, type TextFile } from './source.js';

/** Everything that a name can stand for. A name is only ever looked up here. */
export interface Library {
  /** The algorithm that was given to `quorate lab`, and the address of its module. */
  own?: { algorithm: Algorithm; url: string };
  /** The texts of the classic scenarios, by name. */
  scenarios(): Promise<Readonly<Record<string, string>>>;
}

export interface RunDocument {
  kind: 'run';
  source: Source;
  /** The file's scenario, which the flags amend. */
  base?: Scenario;
  title?: string;
  description?: string;
  branches: readonly Branch[];
  branch: Branch;
}

export interface DiagramDocument extends DiagramFile {
  kind: 'diagram';
  source: Source;
}

export interface ExerciseDocument {
  kind: 'exercise';
  source: Source;
  clock: Clock;
  diagram: Diagram;
  /** Absent if the diagram is a file's. */
  seed?: number;
}

export type OpenDocument = RunDocument | DiagramDocument | ExerciseDocument;

async function algorithmNamed(name: string, { own }: Library): Promise<Algorithm | undefined> {
  if (own?.algorithm.name === name) return own.algorithm;
  const key = name.toLowerCase();
  return Object.hasOwn(catalogue, key) ? catalogue[key]() : undefined;
}

async function classic(name: string, library: Library): Promise<TextFile> {
  const texts = await library.scenarios();
  if (Object.hasOwn(texts, name)) return { name: `${name}.yaml`, text: texts[name] };
  throw new QuorateError(`There is no scenario "${name}". ${suggest(name, Object.keys(texts))}`);
}

async function openRun(source: Source, library: Library, file?: RunFile): Promise<RunDocument> {
  const { flags = {}, choices = [] } = source;
  const name = source.algorithm ?? file?.algorithm ?? '';
  const algorithm = await algorithmNamed(name, library);
  const scenario = scenarioWith(flags, file?.scenario);
  const trace = Object.keys(flags).length === 0 ? file?.trace : undefined;
  if (!algorithm && !trace) {
    const fix = suggest(name, Object.keys(catalogue));
    const own = 'If it is your own, give its file to "quorate lab".';
    throw new QuorateError(`There is no algorithm "${name}". ${fix.endsWith('?') ? fix : own}`);
  }
  try {
    const first = trace ? openTrace(algorithm, trace) : runScenario(algorithm!, scenario);
    const branch = forkAll(first, choices);
    const { title, description, scenario: base } = file ?? {};
    const branches = [...new Set([first, branch])];
    return { kind: 'run', source, base, title, description, branches, branch };
  } catch (error) {
    if (!(error instanceof ScenarioError) || String(error.path[0]) in flags) throw error;
    throw file?.error(error.path, error.message) ?? error;
  }
}

export async function openSource(source: Source, library: Library): Promise<OpenDocument> {
  const { scenario, pattern, exercise: clock } = source;
  const file = scenario === undefined ? source.file : await classic(scenario, library);
  const contents = file && (await import('./read-file.js')).readFile(file, pattern);
  if (contents && 'executions' in contents) {
    if (!clock) return { kind: 'diagram', source, ...contents };
    const [{ diagram }] = contents.executions;
    refuseAbove(diagram.events.length, LIMITS.exerciseEvents, 'events for an exercise');
    return { kind: 'exercise', source, clock, diagram };
  }
  if (!clock) return openRun(source, library, contents);
  const { seed = 1 } = scenarioWith(source.flags);
  return { kind: 'exercise', source, clock, diagram: exerciseDiagram(seed), seed };
}
