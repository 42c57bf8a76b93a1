/**
 * Garcia-Molina, "Elections in a Distributed Computing System", 1982, as textbooks shorten it.
 *
 * Challenge everyone with a higher id. Whoever answers takes the election over; whoever hears no
 * answer has won. An announcement from below the known leader is stale, and starts a new election.
 *
 * Assumes    reliable channels, and no message slower than `maxDelay`
 * Guarantees in the end all follow the highest live id. After a recovery two may lead for a moment
 * Costs      n²−n−1 messages when Pn has crashed and P1 notices
 */
import { defineAlgorithm, highestId, protocol, type Id } from '../../packages/core/index.js';

type Message = { type: 'ELECTION' } | { type: 'OK' } | { type: 'COORDINATOR' };

export interface Context {
  leader: Id | null;
  higher: Id[];
  lower: Id[];
  roundTrip: number;
  /** The process has restarted, and has not started its election yet. */
  recovering: boolean;
}

export const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    guards: {
      isHighest: ({ context }) => context.higher.length === 0,
      isRecovering: ({ context }) => context.recovering,
    },
    actions: {
      challenge({ context, send }) {
        context.leader = null;
        context.recovering = false;
        send(context.higher, { type: 'ELECTION' });
      },
      announce({ context, send }) {
        context.leader = context.id;
        send(context.lower, { type: 'COORDINATOR' });
      },
    },
    delays: {
      answerTimeout: ({ context }) => context.roundTrip + 1,
      // The challenge travels, the winner waits out its own timeout, and its announcement travels.
      winnerTimeout: ({ context }) => 2 * (context.roundTrip + 1),
    },
  })
  .upon('ELECTION', {
    actions: { answer: ({ event, send }) => send(event.from, { type: 'OK' }) },
  })
  .upon('COORDINATOR', {
    guards: { isBelowLeader: ({ context, event }) => event.from < (context.leader ?? 0) },
    actions: {
      follow({ context, event }) {
        context.leader = event.from;
      },
    },
  })
  .upon(['suspect', 'trust'], {
    guards: {
      isLeader: ({ context, event }) => event.id === context.leader,
      outranksLeader: ({ context, event }) => event.id > (context.leader ?? Infinity),
    },
  });

const callElection = { description: 'Challenges every higher id', target: 'electing' } as const;
const takeOver = {
  description: 'Answers, and takes the election over',
  actions: 'answer',
  target: 'electing',
} as const;
export const follow = {
  description: 'Follows the winner',
  actions: 'follow',
  target: 'follower',
} as const;
const welcomeBack = {
  description: 'Hears again from a higher id than its leader, so calls an election',
  guard: 'outranksLeader',
  target: 'electing',
} as const;

export const chart = rules.chart({
  id: 'bully',
  context: ({ id, members, maxDelay = 100, restarted = false }) => ({
    leader: null,
    higher: members.filter((member) => member > id),
    lower: members.filter((member) => member < id),
    roundTrip: 2 * maxDelay,
    recovering: restarted,
  }),
  initial: 'follower',
  states: {
    follower: {
      tags: 'follower',
      description: 'Follows the leader, if it knows one',
      on: {
        elect: callElection,
        ready: {
          description: 'Has recovered, so calls an election',
          guard: 'isRecovering',
          target: 'electing',
        },
        suspect: {
          description: 'Has lost its leader, so calls an election',
          guard: 'isLeader',
          target: 'electing',
        },
        trust: welcomeBack,
        ELECTION: takeOver,
        COORDINATOR: [
          {
            description: 'Knows a higher leader, so calls an election to settle it',
            guard: 'isBelowLeader',
            target: 'electing',
          },
          follow,
        ],
      },
    },
    electing: {
      tags: 'electing',
      description: 'Has challenged every higher id',
      entry: 'challenge',
      on: {
        ELECTION: { description: 'Is already electing, so only answers', actions: 'answer' },
        COORDINATOR: follow,
      },
      initial: 'awaitingAnswer',
      states: {
        awaitingAnswer: {
          description: 'Waits for an OK from any higher id',
          always: {
            description: 'Has the highest id, so wins at once',
            guard: 'isHighest',
            target: '#coordinator',
          },
          on: { OK: { description: 'Is outranked, so stands back', target: 'awaitingWinner' } },
          after: {
            answerTimeout: { description: 'Heard no answer, so wins', target: '#coordinator' },
          },
        },
        awaitingWinner: {
          description: 'Waits for the winner to announce itself',
          after: {
            winnerTimeout: {
              description: 'Heard of no winner, so starts again',
              actions: 'challenge',
              target: 'awaitingAnswer',
            },
          },
        },
      },
    },
    coordinator: {
      id: 'coordinator',
      tags: 'coordinator',
      description: 'Has won, and has told every lower id',
      entry: 'announce',
      on: { elect: callElection, trust: welcomeBack, ELECTION: takeOver, COORDINATOR: follow },
    },
  },
});

export const bully = defineAlgorithm({
  name: 'bully',
  family: 'election',
  machine: rules.createMachine(chart),
  description: 'Challenge every higher id; whoever hears no answer wins.',
  traits: ['complete graph', 'highest id'],
  assumptions: ['reliable channels', 'bounded delay'],
  synchronous: true,
  cost: 'n²−n−1',
  winner: highestId,
  waitsFor: ({ context, tags }) =>
    tags.has('electing') ? { message: 'COORDINATOR', from: context.higher } : undefined,
  display: {
    costAssumes:
      'Pn is down, P1 starts and all delays are equal. Unequal delays start further elections, and the cost grows exponentially',
  },
});
