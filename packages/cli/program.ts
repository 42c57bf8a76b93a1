import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf, QuorateError, suggest } from '../core/errors.js';
import { packageFile } from './files.js';
import { EXIT, note, printable, write } from './output/output.js';
import { withSourceLocation } from '../core/source-location.js';

/** A file in `commands/`. It gives its command the arguments, the flags and the action. */
interface CommandModule {
  define(command: Command): void;
}

/** Each command is loaded only when it is asked for. */
// prettier-ignore
const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  list: ['the algorithms and the classic scenarios', () => import('./commands/list.js')],
  run: ['one seeded run, narrated, with its metrics and verdict', () => import('./commands/run.js')],
  check: ['every schedule, and a shortest counterexample', () => import('./commands/check.js')],
  sweep: ['many seeds with faults, and a shrunk counterexample', () => import('./commands/sweep.js')],
  compare: ['algorithms side by side, measured beside their formulas', () => import('./commands/compare.js')],
  chart: ['the statechart as Mermaid, SVG or XState JSON', () => import('./commands/chart.js')],
  diagram: ['timestamps and the space-time diagram of a trace, a typed diagram or a log', () => import('./commands/diagram.js')],
  quorums: ['the quorums of Maekawa voting', () => import('./commands/quorums.js')],
  lab: ['serve the browser page: charts, messages and counterexamples', () => import('./commands/lab.js')],
};

const AFTERWORD = `
Start with:
  quorate list
  quorate run ricart-agrawala
  quorate help run

Exit status: 0 all holds, 1 a property is violated, 2 bad input, 3 stopped with no verdict.`;

async function createProgram([first, second]: readonly string[]): Promise<Command> {
  const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const program = new Command('quorate')
    .description(description)
    .version(version)
    .addHelpText('after', AFTERWORD)
    .configureOutput({
      writeOut: write,
      outputError: (text, writeErr) => writeErr(printable(text)),
    })
    .exitOverride();
  const wanted = first === 'help' ? second : first;
  if (/^[^-]/.test(wanted ?? '') && !Object.hasOwn(COMMANDS, wanted)) {
    const fix = suggest(wanted, Object.keys(COMMANDS));
    throw new QuorateError(`There is no command "${wanted}". ${fix}`);
  }
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary);
    if (name === wanted) (await load()).define(command);
  }
  return program;
}

function report(error: unknown): void {
  process.exitCode = EXIT.badInput;
  if (process.env.QUORATE_DEBUG) console.error(error);
  const hint = error instanceof QuorateError ? '' : '\nSet QUORATE_DEBUG=1 to see where.';
  note(`error: ${messageOf(error)}${hint}`);
}

/** Carries out a command line. Whatever goes wrong ends as one message and an exit status. */
export async function runProgram(words: readonly string[]): Promise<void> {
  // A user's `async` action fails late. Node's own status for that would read as "violated".
  process.on('unhandledRejection', (error) => {
    report(withSourceLocation(error));
    process.exit();
  });
  try {
    const program = await createProgram(words);
    await program.parseAsync(words.length > 0 ? words : ['--help'], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
      return;
    }
    report(withSourceLocation(error));
  }
}
