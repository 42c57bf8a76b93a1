import type { Command } from 'commander';
import { quorums, type QuorumChoice } from '../../../machines/mutex/quorums/quorums.js';
import { processName, type Id } from '../../core/index.js';
import { parseMembers } from '../../formats/value-parsers.js';
import { addScenarioFlags, jsonFlag, type ScenarioFlags } from '../input/flags.js';
import { print, printJson, table, wrap } from '../output/output.js';

interface Range {
  min: number;
  max: number;
}

const rangeOf = (values: readonly number[]): Range => ({
  min: Math.min(...values),
  max: Math.max(...values),
});

const spell = ({ min, max }: Range, factor = 1): string =>
  [...new Set([min, max])].map((value) => factor * value).join(' to ');

export function define(command: Command): void {
  addScenarioFlags(command, ['quorums'])
    .description("Prints Maekawa's quorums: a set for each process, of which any two meet.")
    .argument('<n|ids>', 'how many processes, or their ids: 13 or 3,1,2')
    .addOption(jsonFlag())
    .action(show);
}

function show(typed: string, flags: Pick<ScenarioFlags, 'quorums'> & { json?: boolean }): void {
  const nodes = parseMembers(typed);
  const sets = quorums(nodes, flags.quorums as QuorumChoice | undefined);
  const members = typeof nodes === 'number' ? sets.map((_, index) => index + 1) : nodes;
  const duties = new Map<Id, number>(members.map((id) => [id, 0]));
  for (const id of sets.flat()) duties.set(id, duties.get(id)! + 1);
  const size = rangeOf(sets.map((set) => set.length));
  const load = rangeOf([...duties.values()]);
  // With so many sets of this size, and an even load, no two can share more than one member.
  const ideal = [size.min, load.max].every(
    (k) => k === size.max && k * (k - 1) + 1 === sets.length,
  );
  if (flags.json) return printJson({ members, quorums: sets, size, load, ideal });
  const others = rangeOf(
    sets.map((set, place) => set.filter((id) => id !== members[place]).length),
  );
  print(
    ...table(sets.map((set, place) => [processName(members[place]), `{${set.join(', ')}}`])),
    '',
    wrap(
      `A quorum has ${spell(size)} of the ${sets.length} processes, and a process is in ` +
        `${spell(load)}. Any two share ${ideal ? 'exactly one member, which is ideal' : 'a member'}. ` +
        `An entry without rivals costs ${spell(others, 3)} messages.`,
    ),
  );
}
