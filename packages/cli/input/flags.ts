/** The flags that several commands share. */
import { Option, type Command } from 'commander';
import { QuorateError } from '../../core/errors.js';
import { FLAG_NAMES, SCENARIO_FLAGS, type ScenarioFlags } from '../../formats/flags.js';
import * as words from '../../formats/value-parsers.js';

export { scenarioOf, type ScenarioFlags } from '../../formats/flags.js';

/** A flag whose value is parsed. What `parse` refuses is reported against the flag. */
export function flag<Value>(
  usage: string,
  description: string,
  parse: (text: string, previous: Value | undefined) => Value,
): Option {
  const option = new Option(usage, description);
  return option.argParser((text, previous: Value | undefined) => {
    try {
      return parse(text, previous);
    } catch (error) {
      if (!(error instanceof QuorateError)) throw error;
      throw new QuorateError(`${option.long}: ${error.message}`);
    }
  });
}

/** A flag that takes one of a few words, in any case. */
export function choiceFlag(usage: string, description: string, known: readonly string[]): Option {
  const parse = (text: string): string => words.parseChoice(text, known, 'choice');
  return flag(usage, `${description}: ${known.join(', ')}`, parse);
}

/** A flag that takes a whole number. */
export function wholeFlag(usage: string, description: string, min = 0, max = Infinity): Option {
  return flag(usage, description, (text) => {
    const value = words.parseWhole(text);
    const range = max === Infinity ? `${min} or more` : `a number from ${min} to ${max}`;
    return min <= value && value <= max ? value : words.refuse(range, text);
  });
}

export const jsonFlag = (): Option => new Option('--json', 'print one JSON value');

export const exportFlag = (): Option =>
  new Option('--export <name>', 'which export of your file to use, if it has several');

export interface ServeFlags {
  port?: number;
  open: boolean;
}

export const addServeFlags = (command: Command): Command =>
  command
    .addOption(wholeFlag('--port <n>', 'the port on loopback; by default, a free one', 0, 65_535))
    .option('--no-open', 'print the address, but do not open a browser');

/** `partialSends` is `--partial-sends`. */
export const flagName = (key: string): string =>
  `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** Gives a command the flags that make up a scenario: all of them, or the named ones. */
export function addScenarioFlags(
  command: Command,
  names: readonly (keyof ScenarioFlags)[] = FLAG_NAMES,
): Command {
  for (const name of names) {
    const row = SCENARIO_FLAGS[name];
    const option =
      typeof row === 'string'
        ? new Option(flagName(name), row)
        : flag(`${flagName(name)} ${row[0]}`, row[1], row[2] as (text: string) => unknown);
    command.addOption(option.helpGroup('Scenario:'));
  }
  return command;
}

/** Every scenario flag but the given ones. */
export const scenarioFlagsBut = (...left: (keyof ScenarioFlags)[]): (keyof ScenarioFlags)[] =>
  FLAG_NAMES.filter((name) => !left.includes(name));

/** The flag that set the part of a scenario at `path`, if one did. */
export function flagAt(
  [key, name]: readonly PropertyKey[],
  flags: ScenarioFlags,
): string | undefined {
  if (key !== 'options')
    return flags[key as 'nodes'] === undefined ? undefined : flagName(String(key));
  if (name === 'quorums' && flags.quorums) return '--quorums';
  return flags.option?.[String(name)] === undefined ? undefined : `--option ${String(name)}`;
}
