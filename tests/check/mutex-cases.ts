/** The reference's verdicts for mutexes, as input for `check`. */
import { check } from 'quorate';
import type { Algorithm, JsonObject, Property, Scenario, Stamped, Task } from 'quorate';
import { upTo } from '../machines/rings.js';
import type { Row } from './election-cases.js';
import { reference } from '../machines/reference.js';

const KINDS = ['safety', 'liveness', 'timestampOrder'] as const;
type Kind = (typeof KINDS)[number];
export type Judgements = Partial<Record<Kind, NonNullable<Row['safety']>>>;
export type MutexRow = Row & Judgements & { title: string };

export const rows: MutexRow[] = reference.verdicts
  .filter(({ algorithm }: Row) =>
    /^(centr|lamport|ricart|maekawa|majority|ra-|token|ping)/.test(algorithm),
  )
  .map((row: Row) => {
    const faults = Object.keys(row.faults).join(' and ') || 'no fault';
    const down = row.initiallyCrashed ? `, P${row.initiallyCrashed} down` : '';
    const budget = row.faults.loss === 2 ? ' twice' : '';
    return {
      ...row,
      title: `${row.algorithm}, n = ${row.n}: ${row.scenario}; ${faults}${budget}${down}`,
    };
  });

/** Those who ask "before any delivery" may ask at any time here, which includes that case. */
function requestsOf({ scenario, n }: Row): number[] {
  const listed = /requests ([\d,]+)/.exec(scenario)?.[1];
  if (listed) return listed.split(',').map(Number);
  const named = scenario.match(/P\d/g);
  const times = scenario.includes('twice') ? 2 : 1;
  return upTo(n).map((id) => (!named || named.includes(`P${id}`) ? times : 0));
}

const nested = (node: number, [outer, inner]: string): Task[] => [
  { node, event: 'acquire', section: outer },
  { node, event: 'acquire', section: inner },
  { node, event: 'release', section: inner },
  { node, event: 'release', section: outer },
];

export function settingsOf(row: Row): Scenario {
  const {
    scenario,
    n,
    faults: { dup, ...faults },
  } = row;
  const common = { nodes: n, down: row.initiallyCrashed, faults: { ...faults, duplicate: dup } };
  const [, first, second] = /nested sections (\w+) \/ (\w+)/.exec(scenario) ?? [];
  if (first) return { ...common, script: [...nested(1, first), ...nested(2, second)] };
  const modulus = /modulus (\d+)/.exec(scenario)?.[1];
  const options = {
    ...(scenario.includes('grid') && { quorums: 'grid' }),
    ...(scenario.includes('every quorum is all') && { quorums: upTo(n).map(() => upTo(n)) }),
    ...(modulus && { modulus: Number(modulus) }),
  };
  return { ...common, options, requests: requestsOf(row) };
}

/** The reference calls a second token unsafe, even before two processes have used theirs. */
const onePing: Property = {
  name: 'mutual-exclusion',
  always: ({ processes, messages }) =>
    processes.filter(({ tags }) => tags.has('token')).length +
      messages.filter(({ message }) => message.type === 'PING').length <=
    1,
};

/** Maekawa's requester keeps no stamp, but its own arbiter does. */
function stampOf(own: number, { stamp, holder, queue }: JsonObject) {
  const requests = [holder, queue].flat() as unknown as (Stamped | null)[];
  return Number(stamp ?? requests.find((request) => request?.id === own)?.stamp);
}

/** Nobody is inside while a process with an earlier open request is still waiting. */
const timestampOrder: Property = {
  name: 'timestamp-order',
  always({ processes }) {
    const ranks = (tag: string) =>
      processes
        .filter(({ tags }) => tags.has(tag))
        .map(({ id, context }) => stampOf(id, context) * 10 + id);
    return Math.max(...ranks('held')) < Math.min(...ranks('wanting'));
  },
};

const PROPERTY = {
  safety: 'mutual-exclusion',
  liveness: 'every-request-served',
  timestampOrder: timestampOrder.name,
};

/** What the reference says of a row: a verdict, and the length of a shortest trace, by kind. */
export const claimsOf = (row: MutexRow): Judgements =>
  Object.fromEntries(
    KINDS.filter((kind) => (row[kind]?.verdict ?? 'not-judged') !== 'not-judged').map((kind) => [
      kind,
      { verdict: row[kind]!.verdict, steps: row[kind]!.steps },
    ]),
  );

/** The checker's answers to the same questions. */
export async function judge(
  shipped: Algorithm,
  row: MutexRow,
  more: Scenario = {},
): Promise<Judgements> {
  const claims = claimsOf(row);
  const properties = [
    ...(row.algorithm === 'ping-pong' ? [onePing] : []),
    ...(claims.timestampOrder ? [timestampOrder] : []),
  ];
  const ask = async (property?: string, reduction = true): Promise<Judgements[Kind]> => {
    const result = await check(
      { ...shipped, properties },
      { ...settingsOf(row), ...more, property, reduction },
    );
    expect(result.verdict).not.toBe('incomplete');
    // Only a search without reductions promises the shortest way to a deadlock.
    if (result.shortest === false && reduction) return ask(property, false);
    const steps = result.violation?.steps.length;
    return { verdict: result.verdict === 'holds' ? 'holds' : 'breaks', steps } as const;
  };
  // Where all is said to hold, one search answers every question.
  const allHold = Object.values(claims).every(({ verdict }) => verdict === 'holds');
  const together = allHold ? await ask() : undefined;
  const found: Judgements = {};
  for (const kind of Object.keys(claims) as Kind[]) {
    found[kind] = together?.verdict === 'holds' ? together : await ask(PROPERTY[kind]);
  }
  return found;
}
