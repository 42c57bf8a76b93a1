/** The table of docs/faults.md is what the checker says today. UPDATE_DOCS=1 rewrites its rows. */
import { writeFileSync } from 'node:fs';
import type { CheckResult } from 'quorate';
import { catalogue } from 'quorate/machines';
import { quorateJsonAll } from '../cli/quorate.js';
import { pathOf, read } from '../docs/manual.js';

const PAGE = 'docs/faults.md';
const FAULTS = 'reorder loss duplicate crash restart pause partition early'.split(' ');

/** Where the default size hides a failure, or takes too long under a fault. */
const FLAGS: [RegExp, string][] = [
  [/^lamport($|-omit)/, '--requests 1,1,0'],
  [/^maekawa/, '--nodes 3'],
  [/^(centralized|ricart-agrawala|ra-token)$/, '--requests 2,1,1'],
  [/^bidding/, '--start 1'],
  [/^elected-lock/, '--requests 0,1,0 --max-states 30000'],
  [/^register-lock/, '--nodes node=2 --requests 0,1 --max-states 30000'],
  [/^majority-election/, '--punctual --max-states 100000'],
  [/^register-election/, '--nodes node=2 --punctual --max-states 100000'],
  [/^paxos-forgetful/, '--nodes acceptor=1 --max-states 50000'],
  [/^paxos-duelling/, '--nodes acceptor=1'],
  [/^paxos/, '--nodes proposer=1'],
  [/^abd-no/, '--requests 1,2'],
  [/^abd/, '--requests 1'],
  [/^raft/, '--max-states 100000'],
];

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

function cellOf({ verdict, violation, stopped }: CheckResult) {
  if (violation) return violation.kind === 'safety' ? '**unsafe**' : 'stuck';
  if (verdict === 'holds') return verdict;
  return stopped!.reason === 'bound' ? 'safe' : 'unknown';
}

test.each(names)(
  'the row of %s is current',
  async (name) => {
    const [, flags = ''] = FLAGS.find(([pattern]) => pattern.test(name)) ?? [];
    const faults = ['', ...FAULTS.map((fault) => `--faults ${fault}`)];
    const results = await quorateJsonAll(faults.map((words) => `check ${name} ${flags} ${words}`));
    const row = lineOf([`\`${name}\``, ...results.map(cellOf), flags && `\`${flags}\``]);
    if (process.env.UPDATE_DOCS) writeFileSync(pathOf(PAGE), pageWith(name, row));
    expect(rowOf(name)).toBe(row);
  },
  900_000,
);

test('the table has no other rows', () => {
  expect(read(PAGE)).toBe(pageWith());
});
