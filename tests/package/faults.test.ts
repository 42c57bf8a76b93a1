/** The table of docs/faults.md is what the checker says today. UPDATE_DOCS=1 rewrites its rows. */
import { writeFileSync } from 'node:fs';
import type { CheckResult, SweepResult } from 'quorate';
import { catalogue, loadAlgorithm } from 'quorate/machines';
import { kindOfProperty, propertiesOf } from '../../packages/core/index.js';
import { quorateJsonAll } from '../cli/quorate.js';
import { pathOf, read } from '../docs/manual.js';

const PAGE = 'docs/faults.md';
const FAULTS = 'reorder loss duplicate crash restart pause partition early'.split(' ');

/** Where the default size hides a failure, or takes too long under a fault. */
const FLAGS: [RegExp, string][] = [
  [/^lamport($|-omit)/, '--requests 1,1,0'],
  [/^centralized-unfair/, '--requests forever'],
  [/^maekawa/, '--nodes 3'],
  [/^(centralized|ricart-agrawala|ra-token)$/, '--requests 2,1,1'],
  [/^bidding/, '--start 1'],
  [/^elected-lock/, '--requests 0,1,1 --max-states 30000'],
  [/^register-lock/, '--nodes node=2 --max-states 30000'],
  [/^majority-election/, '--punctual --max-states 100000'],
  [/^register-election/, '--nodes node=2 --punctual --max-states 100000'],
  [/^paxos-forgetful/, '--nodes acceptor=1 --max-states 50000'],
  [/^paxos-duelling/, '--nodes acceptor=1'],
  [/^paxos/, '--nodes proposer=1'],
  [/^abd-no/, '--requests 1,2'],
  [/^abd/, '--requests 1'],
  [/^raft/, '--max-states 100000'],
];

/** Under a limit on states, a check shares its work out by counts and not by time, so it repeats exactly. */
const COUNTED = '--max-states 50000000';
const SWEEP = '--runs 200';

const names = Object.keys(catalogue);
const lineOf = (cells: string[]) => `| ${cells.join(' | ')} |`;
const rowOf = (name: string) =>
  read(PAGE)
    .split('\n')
    .find((line) => line.startsWith(`| \`${name}\` `));

function pageWith(name?: string, row?: string) {
  const header = ['algorithm', 'none', ...FAULTS, 'flags'];
  const rows = names.flatMap((other) => (other === name ? row : rowOf(other)) ?? []);
  const table = [lineOf(header), lineOf(header.map(() => '---')), ...rows];
  return read(PAGE).replace(/(^\|.*\n)+/m, () => `${table.join('\n')}\n`);
}

/** Nothing, if the search was too large. */
function cellOf({ verdict, violation, stopped }: CheckResult | SweepResult) {
  if (violation) return violation.kind === 'safety' ? '**unsafe**' : 'stuck';
  if (verdict === 'holds') return verdict;
  return stopped!.reason === 'bound' ? 'safe' : undefined;
}

/** A sweep gives up on runs in which someone still waits, so it is then repeated for safety alone. */
async function sweptCell(name: string, flags: string) {
  const command = `sweep ${name} ${flags.replace(/--punctual|--max-states \d+/g, '')} ${SWEEP}`;
  const safety = propertiesOf(await loadAlgorithm(name))
    .filter((property) => kindOfProperty(property) === 'safety')
    .map((property) => property.name);
  const sweep = async (words: string) => cellOf((await quorateJsonAll([words]))[0] as SweepResult);
  // A partition never heals, so each run in which it strands someone would go on for long.
  const all = flags.includes('partition') ? undefined : await sweep(command);
  if (all) return all;
  const alone = await sweep(`${command} --property ${safety}`);
  return alone === 'holds' ? 'safe' : (alone ?? 'unknown');
}

test.each(names)(
  'the row of %s is current',
  async (name) => {
    const [, flags = ''] = FLAGS.find(([pattern]) => pattern.test(name)) ?? [];
    const faults = ['', ...FAULTS.map((fault) => `--faults ${fault}`)];
    const results = await quorateJsonAll(
      faults.map((words) => `check ${name} ${COUNTED} ${flags} ${words}`),
    );
    const cells = [];
    for (const [nth, result] of (results as CheckResult[]).entries())
      cells.push(cellOf(result) ?? `${await sweptCell(name, `${flags} ${faults[nth]}`)}†`);
    const row = lineOf([`\`${name}\``, ...cells, flags && `\`${flags}\``]);
    if (process.env.UPDATE_DOCS) writeFileSync(pathOf(PAGE), pageWith(name, row));
    expect(rowOf(name)).toBe(row);
  },
  900_000,
);

test('the table has no other rows', () => {
  expect(read(PAGE)).toBe(pageWith());
});
