/** The reference's verdicts for elections and causal broadcast, as input for `check`. */
import { amend, check, type Algorithm, type Property, type Scenario } from 'quorate';
import { createMachine, type AnyStateMachine } from 'xstate';
import { upTo } from '../machines/rings.js';
import { reference } from '../machines/reference.js';

const KINDS = ['safety', 'liveness'] as const;
type Kind = (typeof KINDS)[number];
export type Verdicts = { [K in Kind]?: string };

export type Row = {
  title: string;
  algorithm: string;
  scenario: string;
  n: number;
  faults: { dup?: number } & Scenario['faults'];
  initiallyCrashed?: number[];
  /** The reference's states, and its range of messages over all schedules. */
  states: number;
  messages?: { min: number; max: number };
} & { [K in Kind]?: { verdict: 'holds' | 'breaks' | 'not-judged'; trace?: string[] } };

export const rows: Row[] = reference.verdicts
  .filter(({ algorithm }: Row) => /^(bully|causal|chang-roberts|ring-election)/.test(algorithm))
  .map((row: Row) => {
    const faults = Object.keys(row.faults).join(' and ') || 'no fault';
    return { ...row, title: `${row.algorithm}, n = ${row.n}: ${row.scenario}; ${faults}` };
  });

export const verdictsOf = (row: Row): Verdicts =>
  Object.fromEntries(
    KINDS.map((kind) => [kind, row[kind]?.verdict]).filter(([, v]) => v && v !== 'not-judged'),
  );

/** The shipped algorithm with some transitions, guards or actions replaced. */
export function patched(algorithm: Algorithm, changes: object, rules: object = {}): Algorithm {
  const { config, implementations } = algorithm.machine;
  const machine = createMachine(amend(config as Parameters<typeof amend>[0], changes) as object);
  const provide = (to: AnyStateMachine, more: object) => to.provide(more);
  return { ...algorithm, machine: [implementations, rules].reduce(provide, machine) };
}

export const transitionsOf = ({ machine }: Algorithm, state: string, event: string) =>
  machine.config.states![state].on![event] as object;

/** No message reaches a process before its `ready`, so it starts before any delivery. */
function startingAtOnce(algorithm: Algorithm) {
  const ready = transitionsOf(algorithm, 'follower', 'elect');
  return patched(algorithm, { states: { follower: { on: { ready } } } });
}

function startingOnlyWithoutLeader(algorithm: Algorithm) {
  const elect = { ...transitionsOf(algorithm, 'follower', 'elect'), guard: 'knowsNoLeader' };
  const states = { follower: { on: { elect } }, coordinator: { on: { elect: null } } };
  const knowsNoLeader = ({ context }: { context: { leader: unknown } }) => context.leader === null;
  return patched(algorithm, { states }, { guards: { knowsNoLeader } });
}

const noWrongLeader: Property = {
  name: 'no-wrong-leader',
  always: { atMost: 0, of: ({ context }) => (context.leader ?? 1) !== 1 },
};

function startersOf({ algorithm, scenario, n }: Row, trace: string[] | undefined) {
  if (scenario.includes('P1 and P2 start')) return [1, 2];
  if (scenario.includes('P1 starts')) return [1];
  if (!algorithm.startsWith('bully')) return undefined;
  // There anyone may notice the crash, and here all who are listed must. To show a failure, those
  // who notice in its trace and the rightful winner are enough, and the search is far smaller.
  return upTo(n - 1).filter((id) => !trace || id === n - 1 || trace.includes(`P${id} detect`));
}

export function settingsOf(row: Row, trace?: string[]): Scenario {
  const { dup, ...faults } = row.faults;
  const listed = (word: string) =>
    new RegExp(`${word} ([\\d,]+)`).exec(row.scenario)?.[1].split(',').map(Number);
  return {
    nodes: listed('ring') ?? row.n,
    down: row.initiallyCrashed,
    faults: { ...faults, duplicate: dup },
    requests: row.scenario.includes('before any delivery') ? 0 : listed('broadcasts'),
    start: startersOf(row, trace),
  };
}

/** The algorithm, with the row's rule on when a process may start. */
export function startingAsIn({ scenario }: Row, algorithm: Algorithm) {
  if (scenario.includes('before any delivery')) return startingAtOnce(algorithm);
  return scenario.includes('knows no leader') ? startingOnlyWithoutLeader(algorithm) : algorithm;
}

/** What `check` says of the properties that the row judges. */
export async function judge(shipped: Algorithm, row: Row): Promise<Verdicts> {
  let algorithm = startingAsIn(row, shipped);
  let names = { safety: 'one-leader', liveness: 'agreement' };
  if (row.algorithm.startsWith('causal')) {
    names = { safety: 'causal-order', liveness: 'all-delivered' };
  } else if (row.algorithm.startsWith('chang-roberts')) {
    algorithm = { ...algorithm, properties: [noWrongLeader] };
    names.safety = noWrongLeader.name;
  }
  const verdictOf = async (kind?: Kind) => {
    const settings = kind
      ? { ...settingsOf(row, row[kind]!.trace), property: names[kind] }
      : settingsOf(row);
    const { verdict } = await check(algorithm, settings);
    return verdict === 'violated' ? 'breaks' : verdict;
  };
  const wanted = verdictsOf(row);
  // One search can confirm both.
  const allHold = wanted.safety === 'holds' && wanted.liveness === 'holds';
  if (allHold && (await verdictOf()) === 'holds') return { safety: 'holds', liveness: 'holds' };
  const found: Verdicts = {};
  for (const kind of KINDS) if (wanted[kind]) found[kind] = await verdictOf(kind);
  return found;
}
