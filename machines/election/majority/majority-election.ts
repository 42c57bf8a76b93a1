/**
 * The election of Raft (Ongaro and Ousterhout, 2014), with a poll before the vote and a lease.
 *
 * A vote or an ACK is a promise to support nobody else for a while. The coordinator counts only
 * answers that come within a round trip of its question, and leads for one lease from the last
 * majority of them. A promise outlasts both, and two majorities meet, so leases never overlap.
 * Whoever is bound by a promise ignores candidates, so nobody unseats a healthy coordinator.
 *
 * Assumes    clocks that drift by at most 5%; after a restart, stored state or a clock that has
 *            moved on; for progress only, a majority whose messages are timely
 * Guarantees at most one coordinator at a time and per term, and terms that only rise
 * Costs      4(n−1) messages per election, then 2(n−1) per heartbeat
 */
import { defineAlgorithm, type ProcessView, type Property } from '../../../packages/core/index.js';
import { leaseOption } from './leases.js';
import {
  electionContext,
  electionMessages,
  electionRules as rules,
  type ElectionContext,
} from './rules.js';

const follow = {
  description: 'Follows the coordinator and promises so',
  actions: ['forgetTerm', 'follow'],
  target: '#bound',
} as const;

/** What a process does while no promise binds it. */
const uncommitted = {
  POLL: { description: 'Would vote', actions: 'showWilling' },
  CANDIDATE: {
    description: 'Votes for a term above all that it knows',
    guard: 'isNewTerm',
    actions: ['forgetTerm', 'vote'],
    target: '#bound',
  },
  HEARTBEAT: follow,
} as const;

const giveUp = { description: 'Found no majority in time', target: '#unbound' } as const;

const follower = rules.state({
  tags: 'follower',
  description: 'Does not stand',
  initial: 'sittingOut',
  states: {
    sittingOut: {
      description: 'May have forgotten a promise, so supports nobody',
      always: { description: 'Has no past', guard: 'isFirstStart', target: 'unbound' },
      after: { promise: { description: 'Has outwaited any old promise', target: 'unbound' } },
    },
    unbound: {
      id: 'unbound',
      description: 'Knows no coordinator',
      entry: 'forgetTerm',
      on: { ...uncommitted, elect: { description: 'Stands at once', target: '#polling' } },
      after: {
        stagger: { description: 'Has heard of no candidate, so stands', target: '#polling' },
      },
    },
    bound: {
      id: 'bound',
      description: 'Has promised its support, so ignores candidates',
      on: {
        HEARTBEAT: {
          description: 'Promises again',
          guard: 'isNotOutdated',
          actions: 'follow',
          target: 'bound',
          reenter: true,
        },
        RESIGN: [
          {
            description: 'Is next in the ring, so stands',
            guard: 'passesToUs',
            actions: 'forgetTerm',
            target: '#polling',
          },
          { description: 'Is released', guard: 'isForThisTerm', target: 'unbound' },
        ],
      },
      after: { promise: { description: 'Has heard no more, so is free again', target: 'unbound' } },
    },
    standingAside: {
      id: 'standingAside',
      description: 'Has resigned, and lets the others stand first',
      entry: 'forgetTerm',
      on: uncommitted,
      after: { promise: { description: 'Has seen nobody take over', target: 'unbound' } },
    },
  },
});

const electing = rules.state({
  tags: 'electing',
  description: 'Stands for election',
  initial: 'polling',
  on: { CANDIDATE: uncommitted.CANDIDATE, HEARTBEAT: follow },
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

const coordinator = rules.state({
  id: 'coordinator',
  tags: 'coordinator',
  description: 'Leads for one lease from the last majority',
  initial: 'resting',
  on: {
    resign: {
      description: 'Releases its followers',
      actions: 'announceResignation',
      target: '#standingAside',
    },
    HEARTBEAT: { ...follow, description: 'Has been replaced', guard: 'isNotOutdated' },
  },
  after: { lease: { description: 'Has lost the majority, so steps down', target: '#unbound' } },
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
      after: { beat: { description: 'Is due to renew', target: 'renewing' } },
    },
  },
});

/** The whole election, to be a chart of its own or a region of a larger one. */
export const election = rules.state({
  description: 'Chooses the coordinator',
  initial: 'follower',
  states: { follower, electing, coordinator },
});

const leads = ({ tags }: ProcessView<ElectionContext>): boolean => tags.has('coordinator');

export const termsRise: Property<ElectionContext> = {
  name: 'one-leader-per-term',
  description: "Each coordinator's term is above every earlier coordinator's.",
  rising: (process) => (leads(process) ? process.context.term : undefined),
};

const machine = rules.createMachine({
  id: 'majority-election',
  context: electionContext,
  ...election,
});

export const majorityElection = defineAlgorithm({
  name: 'majority-election',
  family: 'election',
  machine,
  description: 'Terms, majority votes and a lease: one leader even when the network splits.',
  traits: ['majority', 'lease'],
  assumptions: ['a majority is up', 'clocks drift by at most 5%'],
  cost: '4(n−1)',
  options: { lease: leaseOption },
  defaults: { requests: 0 },
  durable: ['highest'],
  properties: [termsRise],
  // Longer than a promise, so that a run goes on until a leader that is cut off has been replaced.
  endless: { settle: 16 },
  bounds: { highest: 3, round: 10 },
  deadlines: ['lease', 'roundTrip'],
  messages: electionMessages,
});
