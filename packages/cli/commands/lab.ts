import type { Command } from 'commander';
import { catalogue } from '../../../machines/catalogue.js';
import { QuorateError } from '../../core/errors.js';
import { parseAddress } from '../../formats/value-parsers.js';
import { areRecords, readText } from '../files.js';
import { addServeFlags, exportFlag, flag, type ServeFlags } from '../input/flags.js';
import { serveLab, type ServedFiles } from '../servers/lab-server.js';
import { note, print } from '../output/output.js';
import { interrupted, openBrowser } from '../servers/serve.js';
import { fileOf, isAlgorithmFile, refuseExport, targetNamed } from '../input/target.js';

interface Flags extends ServeFlags {
  algorithm?: string;
  export?: string;
  pattern?: string;
  inspectorUrl?: string;
}

const EXAMPLES = `
Examples:
  quorate lab
  quorate lab maekawa-deadlock
  quorate lab my-mutex.ts
  quorate lab bug.json --algorithm my-mutex.ts
  quorate lab *.ndjson --algorithm outbox.ts
  quorate lab service.log`;

/** A file that cannot be read is refused here. What is wrong inside one, the page says. */
function givenBy(target: string | undefined, flags: Flags): ServedFiles {
  const { pattern, inspectorUrl } = flags;
  let { algorithm } = flags;
  const link = new URLSearchParams(pattern === undefined ? {} : { pattern });
  let file: string | undefined;
  if (
    target !== undefined &&
    (isAlgorithmFile(target) || Object.hasOwn(catalogue, target.toLowerCase()))
  ) {
    if (algorithm !== undefined) {
      throw new QuorateError(
        `--algorithm: ${target} is already an algorithm. Leave one of them out.`,
      );
    }
    algorithm = target;
  } else if (target !== undefined) {
    // A name that is no file's is a classic scenario's, which the page has.
    file = fileOf(target) === target ? target : undefined;
    link.set(file ? 'file' : 'scenario', file ? 'given' : target.toLowerCase());
  }
  if (pattern !== undefined && file === undefined) {
    throw new QuorateError("--pattern: It is for a log. Give the log's file too.");
  }
  const own = algorithm !== undefined && isAlgorithmFile(algorithm) ? algorithm : undefined;
  if (algorithm !== undefined && !own) link.set('algorithm', algorithm);
  if (!own) refuseExport(flags.export);
  for (const path of [file, own]) if (path !== undefined) readText(path);
  return { file, algorithm: own, export: flags.export, link: link.toString(), inspectorUrl };
}

export function define(command: Command): void {
  command
    .description(
      'Serves the lab on loopback, and reloads it when a file that it was given is saved.',
    )
    .argument(
      '[file]',
      'an algorithm, a scenario, a trace, a typed diagram or a log; or a name from "quorate list"',
    )
    .argument('[records...]', 'after one record of a real run, those of its other nodes')
    .option('--algorithm <name|file>', 'the algorithm to use with a scenario, a trace or records')
    .addOption(exportFlag())
    .option('--pattern <regex>', "a log's pattern, with the groups host, clock and event")
    .addOption(
      flag(
        '--inspector-url <url>',
        'where "Send to the Stately inspector" sends a run',
        parseAddress,
      ),
    );
  addServeFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (target: string | undefined, others: string[], flags: Flags) => {
      if (others.length > 0) areRecords([target!, ...others]);
      const server = await serveLab(
        { ...givenBy(target && targetNamed(target), flags), others },
        flags.port,
      );
      const stopped = interrupted();
      print(server.url);
      note('The lab is at that address until Ctrl-C.');
      if (flags.open) openBrowser(server.url);
      await stopped;
      server.close();
    });
}
