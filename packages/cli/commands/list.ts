import type { Command } from 'commander';
import { familyOf, QuorateError, rolesOf, suggest, type Algorithm } from '../../core/index.js';
import { loadCatalogue } from '../../../machines/catalogue.js';
import { referenceOf, resolveAlias } from '../../../machines/references.js';
import { readText } from '../files.js';
import { jsonFlag } from '../input/flags.js';
import { paint, print, printJson, wrap } from '../output/output.js';
import { scenarioFile, scenarioNames } from '../input/target.js';

export function define(command: Command): void {
  command
    .description('Lists the algorithms by family, with their assumptions and costs.')
    .argument('[name]', 'a family, an algorithm, or "scenarios"')
    .addOption(jsonFlag())
    .action(list);
}

function entryOf(algorithm: Algorithm): object {
  const { name, description, traits, assumptions, cost, delays, lesson, options = {} } = algorithm;
  const family = familyOf(algorithm).name;
  const roles =
    algorithm.roles &&
    Object.fromEntries(rolesOf(algorithm).map((role) => [role.name, role.count]));
  return {
    name,
    family,
    roles,
    description,
    traits,
    assumptions,
    cost,
    delays,
    lesson,
    options,
    ...referenceOf(name),
  };
}

/** A test keeps these two lines of every shipped file plain, so that listing needs no parser. */
function scenarioOf(name: string): { name: string; algorithm?: string; title?: string } {
  const text = readText(scenarioFile(name));
  const field = (key: string): string | undefined =>
    new RegExp(`^${key}: (['"]?)(.*)\\1$`, 'm').exec(text)?.[2];
  return { name, algorithm: field('algorithm'), title: field('title') };
}

function printEntry(name: string, width: number, [first, ...rest]: (string | undefined)[]): void {
  const indent = width + 4;
  print(`  ${paint('bold', name.padEnd(width))}  ${wrap(first ?? '', indent)}`);
  for (const line of rest) if (line) print(' '.repeat(indent) + wrap(line, indent));
}

function detailsOf(algorithm: Algorithm, inFull: boolean): (string | undefined)[] {
  const { description, traits, assumptions, cost, lesson, options = {} } = algorithm;
  const { paper, aliases } = referenceOf(algorithm.name) ?? {};
  const facts = [
    traits?.join(', '),
    algorithm.roles &&
      `roles ${rolesOf(algorithm)
        .map(({ name, count }) => `${name}=${count}`)
        .join(',')}`,
    cost && `costs ${cost}`,
    assumptions?.length && `assumes ${assumptions.join(', ')}`,
  ];
  const settings = Object.entries(options).map(([name, { accepts, description }]) => {
    const values = typeof accepts === 'object' ? accepts.join('|') : (accepts ?? 'value');
    return `--option ${name}=<${values}>  ${description}`;
  });
  return [
    description,
    facts.filter(Boolean).join(' · '),
    ...(lesson ? [`LESSON: ${lesson.flaw}`, `$ ${lesson.command}`] : []),
    ...(inFull
      ? [paper && `${paper}.`, aliases && `Also called ${aliases.join(', ')}.`, ...settings]
      : []),
  ];
}

async function list(typed: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const wanted = typed && resolveAlias(typed).toLowerCase();
  const all = await loadCatalogue();
  const namesOf = (algorithm: Algorithm): string[] => [familyOf(algorithm).name, algorithm.name];
  const algorithms = all.filter((one) => wanted === undefined || namesOf(one).includes(wanted));
  if (wanted !== undefined && wanted !== 'scenarios' && algorithms.length === 0) {
    const known = new Set([
      ...all.map((one) => familyOf(one).name),
      'scenarios',
      ...all.flatMap(namesOf),
    ]);
    throw new QuorateError(
      `There is no family or algorithm "${typed}". ${suggest(wanted, [...known])}`,
    );
  }
  if (json && wanted !== 'scenarios') return printJson(algorithms.map(entryOf));
  const scenarios = scenarioNames()
    .map(scenarioOf)
    .filter(
      ({ algorithm }) =>
        wanted === 'scenarios' || algorithms.some(({ name }) => name === algorithm),
    );
  if (json) return printJson(scenarios);
  const width = Math.max(...[...algorithms, ...scenarios].map(({ name }) => name.length));
  for (const family of new Set(algorithms.map((algorithm) => familyOf(algorithm).name))) {
    print(paint('green', family));
    for (const algorithm of algorithms.filter((one) => familyOf(one).name === family)) {
      printEntry(algorithm.name, width, detailsOf(algorithm, wanted !== undefined));
    }
    print('');
  }
  if (scenarios.length > 0) print(paint('green', 'scenarios'));
  for (const { name, title } of scenarios) printEntry(name, width, [title]);
  print(
    ...(scenarios.length > 0 ? [''] : []),
    'Costs are in messages, for n processes. Try any name with: quorate run NAME',
  );
}
