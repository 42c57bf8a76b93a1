/**
 * The election of Raft (Ongaro and Ousterhout, 2014), with a poll before the vote and a lease.
 *
 * A vote or an ACK is a promise to support nobody else for a while. The coordinator counts only
 * answers that come within a round trip of its question, and leads for one lease from the last
 * majority of them. A promise outlasts both, and two majorities meet, so leases never overlap.
 * Whoever is bound by a promise ignores candidates, so nobody unseats a healthy coordinator.
 *
 * A restarted process may have made a promise before it crashed, so it does not vote until that
 * promise would have expired. It need not wait if every member answers its HELLO: a candidate then
 * drops the votes that it has, and a coordinator says that it leads, and is promised support again.
 *
 * Assumes    clocks that drift by at most 5%; after a restart, stored state or a clock that has
 *            moved on; for progress only, a majority whose messages are timely
 * Guarantees at most one coordinator at a time and per term, and terms that only rise
 * Costs      4(n−1) messages per election, then 2(n−1) per heartbeat
 */
import { not } from '../../../packages/core/authoring/guards.js';
import { defineAlgorithm } from '../../../packages/core/index.js';
import { leaseOption, leases, refusingSnapshots, termsRise } from '../leases.js';
import { follower, follow, vote } from './follower.js';
import { electionContext, electionMessages, electionRules as rules } from './rules.js';

const giveUp = { description: 'Found no majority in time', target: '#unbound' } as const;

const electing = rules.state({
  tags: 'electing',
  description: 'Stands for election',
  initial: 'polling',
  on: { CANDIDATE: vote, HEARTBEAT: follow },
  always: { description: 'Withdraws', guard: not('isEligible'), target: '#unbound' },
  states: {
    polling: {
      id: 'polling',
      description: 'Asks who would vote, which binds nobody',
      entry: 'poll',
      on: {
        POLL: { description: 'Gives way by rank', guard: 'outranksUs', actions: 'showWilling' },
        WILLING: { description: 'Learns the term', actions: ['learnHighest', 'noteBacker'] },
      },
      always: {
        description: 'Has a willing majority',
        guard: 'hasMajority',
        target: 'campaigning',
      },
      after: { roundTrip: giveUp },
    },
    campaigning: {
      description: 'Asks for votes in a new term',
      entry: 'stand',
      on: {
        VOTE: { description: 'Counts the vote', guard: 'isForThisTerm', actions: 'noteBacker' },
        HELLO: {
          description: 'Drops its votes, as a voter may have forgotten its own',
          actions: ['forgetTerm', 'welcome'],
          target: 'polling',
        },
      },
      always: {
        description: 'Has won',
        guard: 'hasMajority',
        actions: 'takeOffice',
        target: '#coordinator.renewing',
      },
      after: { roundTrip: giveUp },
    },
  },
});

const resign = {
  description: 'Releases its followers',
  actions: 'announceResignation',
  target: '#standingAside',
} as const;

const coordinator = rules.state({
  id: 'coordinator',
  tags: 'coordinator',
  description: 'Leads for one lease from the last majority',
  initial: 'resting',
  on: {
    resign,
    drain: { description: 'Keeps the lead until its work has ended', actions: 'startDraining' },
    HEARTBEAT: { ...follow, description: 'Has been replaced', guard: 'isNotOutdated' },
  },
  after: {
    lease: [
      {
        description: 'Has nobody who could replace it',
        guard: 'isAlone',
        target: '#coordinator.renewing',
        reenter: true,
      },
      { description: 'Has lost the majority, so steps down', target: '#unbound' },
    ],
  },
  states: {
    renewing: {
      description: 'Waits for a majority to promise again',
      entry: 'sendHeartbeat',
      on: {
        ACK: { description: 'Counts the promise', guard: 'isForThisRound', actions: 'noteBacker' },
      },
      always: {
        description: 'Starts a new lease',
        guard: 'hasMajority',
        actions: 'secure',
        target: '#coordinator',
        reenter: true,
      },
      after: { roundTrip: { description: 'Asks afresh', target: 'renewing', reenter: true } },
    },
    resting: {
      description: 'Has just been confirmed',
      always: {
        description: 'Reserves more numbers at once',
        guard: 'needsMoreNumbers',
        target: 'renewing',
      },
      after: {
        beat: [
          { ...resign, description: 'Waits no longer for its work', guard: 'hasDrainedForALease' },
          { description: 'Is due to renew', actions: 'tick', target: 'renewing' },
        ],
      },
    },
  },
});

/** The whole election, to be a chart of its own or a region of a larger one. */
export const election = rules.state({
  description: 'Chooses the coordinator',
  initial: 'follower',
  on: {
    HELLO: { description: 'Says whether it leads', actions: 'welcome' },
    abstain: { description: 'Will not stand', actions: 'abstain' },
    volunteer: { description: 'May stand again', actions: 'volunteer' },
  },
  states: { follower, electing, coordinator },
});

const machine = refusingSnapshots(
  rules.createMachine({ id: 'majority-election', context: electionContext, ...election }),
);

export const majorityElection = defineAlgorithm({
  name: 'majority-election',
  family: 'election',
  machine,
  description: 'Terms, majority votes and a lease: one leader even when the network splits.',
  traits: ['majority', 'lease'],
  assumptions: ['a majority is up', 'clocks drift by at most 5%'],
  synchronous: true,
  cost: '4(n−1)',
  options: { lease: leaseOption },
  defaults: { requests: 0 },
  durable: ['highest'],
  properties: [termsRise],
  // Longer than a promise, so that a run goes on until a leader that is cut off has been replaced.
  endless: { settle: 16 },
  // Only faults lead to so many terms, or spread the rounds so far apart.
  bounds: { highest: 6, round: 40 },
  display: {
    legend: { badge: 'term' },
    requests: ['resign'],
    costAssumes: 'there is one election, and heartbeats are not counted',
    process: ({ context: { term, backers, leader }, tags }) => ({
      badge: term > 0 && term,
      notes: [term > 0 && `term ${term}`, tags.has('electing') && `${backers.length} in favour`],
      vote: tags.has('follower') ? leader : null,
    }),
  },
  counters: ['round'],
  deadlines: ['lease', 'roundTrip'],
  leases,
  messages: electionMessages,
});
