/**
 * Ongaro and Ousterhout, "In Search of an Understandable Consensus Algorithm", 2014: leader election
 * and log replication, without snapshots or changes of membership.
 *
 * A majority elects one leader per term, and only a server whose log is as up to date as theirs. The
 * leader appends commands and copies its log to the followers. An entry of its own term is committed
 * once a majority holds it, and so is everything before it. Any server takes commands: it forwards
 * each until it finds it in its log, and a command is applied at most once.
 *
 * Assumes    storage that survives a restart; for progress only, a majority whose messages are timely
 * Guarantees that all servers apply the same commands in the same order
 * Costs      2(n−1) messages for an election, for a command at the leader, and for each heartbeat
 */
import {
  amend,
  defineAlgorithm,
  QuorateError,
  type Algorithm,
  type Display,
  type Family,
  type Identity,
} from '../../../packages/core/index.js';
import { chart, commit } from './chart.js';
import type { Entry } from './log.js';
import type { RaftContext } from './messages.js';
import { monitors, properties } from './properties.js';
import { BATCH, rules, TIMING } from './rules.js';

const replication: Family = {
  name: 'replication',
  request: ({ id }, index) => ({ type: 'submit', command: 100 * id + index + 1 }),
  answers: {
    submit({ type, entry, node }) {
      return type === 'applied' && (entry as Entry).origin === node && (entry as Entry).serial > 0;
    },
  },
};

/** The entry's term. A command of one letter comes before it, as in the paper's figures. */
const cellOf = ({ term, command }: Entry): string | number =>
  typeof command === 'string' && command.length === 1 ? `${command}${term}` : term;

const display: Display<RaftContext & Pick<Identity, 'id' | 'members'>> = {
  tags: { leader: 'leader', electing: 'waiting' },
  requests: ['elect'],
  legend: { leader: 'leader', waiting: 'candidate', badge: 'its term' },
  process: ({
    state,
    context: { id, term, votedFor, log, commit, pending, backers, members },
  }) => ({
    state: typeof state === 'string' ? state : 'leader',
    badge: term,
    vote: votedFor === id ? null : votedFor,
    notes: [
      `term ${term}`,
      backers.length > 0 && `${backers.length} of ${members.length} votes`,
      pending.length > 0 && `${pending.length} pending`,
    ],
    log: log.map((entry, at) => ({ text: cellOf(entry), committed: at < commit })),
  }),
  message({ type, term, index, entries, submissions, entry }) {
    if (type === 'elected') return `elected(term ${Number(term)})`;
    if (type === 'appended') return `appended(entry ${Number(index)})`;
    if (type === 'applied') {
      const { serial, command } = entry as Entry;
      return `applied(entry ${Number(index)}, ${serial > 0 ? JSON.stringify(command) : 'empty'})`;
    }
    if (Array.isArray(submissions)) return 'FORWARD';
    if (!Array.isArray(entries)) return undefined;
    const [first, last] = [Number(index) + 1, Number(index) + entries.length];
    const carried =
      last < first
        ? 'no entries'
        : last === first
          ? `entry ${first}`
          : `entries ${first} to ${last}`;
    return `APPEND(term ${Number(term)}, ${carried})`;
  },
};

export const raft = defineAlgorithm({
  name: 'raft',
  family: replication,
  machine: rules.createMachine(chart),
  description: 'An elected leader copies its log of commands to a majority.',
  traits: ['majority', 'leader'],
  assumptions: ['a majority is up'],
  cost: '2(n−1) per command or heartbeat',
  options: {
    batch: {
      description: `The most entries in one APPEND. By default, ${BATCH}.`,
      accepts: 'integer',
      resolve(value = BATCH) {
        if (value === 0) throw new QuorateError('an APPEND must be able to carry 1 entry or more.');
        return value;
      },
    },
  },
  // The first server is the first leader, so the last one shows how a command is forwarded.
  requesters: (members) => members.slice(-1),
  durable: ['term', 'votedFor', 'log', 'submitted'],
  shown: ['term', 'commit'],
  monitors,
  properties,
  endless: { settle: TIMING.heartbeat },
  waitsFor: ({ id, tags, context: { backers, members, leader, pending } }) => {
    if (tags.has('electing'))
      return { message: 'VOTE', from: members.filter((other) => !backers.includes(other)) };
    if (pending.length === 0 || leader === null) return undefined;
    if (leader !== id) return { message: 'a commit', from: [leader] };
    return undefined;
  },
  display,
});

const countsAnyEntry = amend(chart, {
  states: {
    leader: {
      always: {
        ...commit,
        description: 'Finds an entry on a majority, so commits',
        guard: 'majorityHasMore',
      },
    },
  },
});

export const raftEagerCommit: Algorithm = {
  ...raft,
  name: 'raft-eager-commit',
  machine: rules.createMachine(countsAnyEntry),
  description: 'Raft whose leader commits any entry that a majority holds, whatever its term.',
  lesson: {
    flaw: 'A committed entry of an earlier term is overwritten, as in figure 8 of the paper.',
    command: 'quorate run raft-figure-8 --algorithm raft-eager-commit',
  },
};
