import type { Trace } from '../../core/index.js';
import { readDiagram } from '../../formats/diagram.js';
import { fileKind } from '../../formats/file-kind.js';
import { readScenario, type ScenarioFile } from '../../formats/scenario.js';
import { readLog, unmatchedWarning, type Log } from '../../formats/shiviz.js';
import { readTraceDocument } from '../../formats/trace.js';
import type { TextFile } from './source.js';

export interface RunFile extends ScenarioFile {
  trace?: Trace;
}

export interface DiagramFile extends Pick<Log, 'executions'> {
  isLog: boolean;
  warning?: string;
}

export function readFile({ name, text }: TextFile, pattern?: string): RunFile | DiagramFile {
  switch (pattern ? 'log' : fileKind(text, name)) {
    case 'scenario':
      return readScenario(text, name);
    case 'trace': {
      const { trace, error } = readTraceDocument(text, name);
      return {
        algorithm: trace.algorithm,
        scenario: trace.scenario,
        trace,
        error: (path, message) => error(['scenario', ...path], message),
      };
    }
    case 'log': {
      const log = readLog(text, name, { pattern });
      return { executions: log.executions, isLog: true, warning: unmatchedWarning(log) };
    }
    default:
      return { executions: [{ name, diagram: readDiagram(text, name) }], isLog: false };
  }
}
