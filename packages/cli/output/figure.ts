/** What `chart` and `diagram` share: choosing a format, and where the result goes. */
import { extname } from 'node:path';
import type { Command } from 'commander';
import { QuorateError } from '../../core/errors.js';
import { mermaidWarning } from '../../render/mermaid.js';
import { writeOutput } from '../files.js';
import { choiceFlag, jsonFlag } from '../input/flags.js';
import { note, write } from './output.js';

export interface FigureFlags {
  format?: string;
  json?: boolean;
  output?: string;
}

const BY_EXTENSION: Record<string, string> = {
  '.svg': 'svg',
  '.json': 'json',
  '.csv': 'csv',
  '.mmd': 'mermaid',
  '.mermaid': 'mermaid',
  '.log': 'shiviz',
  '.txt': 'text',
};

/** The first of `formats` is the default. */
export const addFigureFlags = (command: Command, formats: readonly string[]): Command =>
  command
    .addOption(choiceFlag('--format <format>', `what to write, by default ${formats[0]}`, formats))
    .addOption(jsonFlag())
    .option('-o, --output <file>', 'write to this file, in the format of its extension');

export function formatOf<Format extends string>(
  { format, json, output = '' }: FigureFlags,
  formats: readonly Format[],
): Format {
  if (json && format !== undefined && format !== 'json') {
    throw new QuorateError(`--json and --format ${format} ask for different things. Give one.`);
  }
  const extension = extname(output).toLowerCase();
  const wanted = json ? 'json' : (format ?? (extension ? BY_EXTENSION[extension] : formats[0]));
  const known = formats.find((each) => each === wanted);
  if (known) return known;
  throw new QuorateError(
    `--output: "${extension}" names no format. Add --format with one of: ${formats.join(', ')}.`,
  );
}

export function writeFigure(text: string, format: string, { output }: FigureFlags): void {
  if (output === undefined) write(text);
  else writeOutput(output, text);
  const warning = format === 'mermaid' && mermaidWarning(text);
  if (warning) note(warning);
}
