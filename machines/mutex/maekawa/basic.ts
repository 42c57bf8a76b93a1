/**
 * Maekawa, "A √N Algorithm for Mutual Exclusion in Decentralized Systems", 1985: the voting alone.
 *
 * Every process is a requester, and an arbiter with one vote. A requester needs the votes of its
 * quorum. Any two quorums share an arbiter, so no two requesters can both have all their votes.
 *
 * Assumes    reliable FIFO channels, and no crashes
 * Guarantees mutual exclusion only: requesters can each hold a vote that the next one needs
 * Costs      3(K−1) messages per entry, for quorums of K ≈ √n
 */
import { defineAlgorithm, undraft, protocol, type Id } from '../../../packages/core/index.js';
import { enter, facts, held, noVotes, voting, votingDisplay } from './votes.js';
import type { Options, VoteMessage, Votes } from './votes.js';

type Message = { type: 'REQUEST' } | VoteMessage;

interface Context extends Votes {
  /** Who has this arbiter's vote. */
  holder: Id | null;
  /** Who waits for it, in order of arrival. */
  queue: Id[];
}

const rules = protocol<{ messages: Message; context: Context; options: Options }>()
  .include(voting)
  .define({
    guards: {
      someoneWaits: ({ context }) => context.queue.length > 0,
    },
    actions: {
      askQuorum: ({ context, send }) => send(context.quorum, { type: 'REQUEST' }),
      grantFirst({ context, send }) {
        const [first, ...rest] = undraft(context.queue);
        context.holder = first;
        context.queue = rest;
        send(first, { type: 'GRANT' });
      },
      unlock({ context }) {
        context.holder = null;
      },
    },
  })
  .upon(['REQUEST', 'RELEASE'], {
    guards: {
      isFromHolder: ({ context, event }) => event.from === context.holder,
    },
    actions: {
      enqueue({ context, event }) {
        context.queue = [...undraft(context.queue), event.from];
      },
    },
  });

const requester = rules.state({
  description: 'Collects the votes of its quorum',
  initial: 'idle',
  states: {
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: {
          description: 'Asks its quorum',
          actions: ['awaitVotes', 'askQuorum'],
          target: 'wanting',
        },
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for every vote, and never gives one up',
      on: { GRANT: { description: 'Notes the vote', actions: 'noteVote' } },
      always: enter,
    },
    held,
  },
});

const arbiter = rules.state({
  description: 'Gives its vote to one requester at a time',
  initial: 'free',
  states: {
    free: {
      description: 'Has its vote',
      on: {
        REQUEST: {
          description: 'Has its vote, so grants it',
          actions: ['enqueue', 'grantFirst'],
          target: 'locked',
        },
      },
      always: {
        description: 'Grants it to the first in the queue',
        guard: 'someoneWaits',
        actions: 'grantFirst',
        target: 'locked',
      },
    },
    locked: {
      description: 'Has given its vote',
      on: {
        REQUEST: { description: 'Has voted already, so queues the request', actions: 'enqueue' },
        RELEASE: {
          description: 'Has its vote back',
          guard: 'isFromHolder',
          actions: 'unlock',
          target: 'free',
        },
      },
    },
  },
});

const machine = rules.createMachine({
  id: 'maekawa-basic',
  context: (input) => ({ ...noVotes(input), holder: null, queue: [] }),
  type: 'parallel',
  states: { requester, arbiter },
});

export const maekawaBasic = defineAlgorithm({
  ...facts,
  name: 'maekawa-basic',
  machine,
  description: 'Collect the votes of a quorum; each process has one vote.',
  cost: '3(K−1)',
  display: votingDisplay<Context>(({ holder, queue }) => ({ vote: holder, queue })),
  lesson: {
    flaw: 'Deadlocks when requesters each hold a vote that the next one needs.',
    command: 'quorate check maekawa-basic --requests 1,0,0,0,0,1,1',
  },
});
