import { including, protocol, type Id } from '../../../packages/core/index.js';
import type { Decided, Outcome, Role, ToCoordinator, ToParticipant } from './messages.js';

export interface CoordinatorContext {
  participants: readonly Id[];
  maxDelay: number;
  /** Stored, so that a restarted coordinator knows that participants may be waiting. */
  begun: boolean;
  /** Who has voted yes. */
  votes: Id[];
  outcome: Outcome | null;
}

const rules = protocol<{
  roles: Role;
  messages: ToCoordinator;
  sends: ToParticipant;
  events: { type: 'begin' };
  outputs: Decided;
  context: CoordinatorContext;
}>()
  .define({
    delays: { voteTimeout: ({ context }) => 2 * context.maxDelay + 1 },
    guards: {
      allVotedYes: ({ context }) => context.votes.length === context.participants.length,
      hasCommitted: ({ context }) => context.outcome === 'commit',
      hasBegun: ({ context }) => context.begun,
    },
    actions: {
      askForVotes({ context, send }) {
        context.begun = true;
        send(context.participants, { type: 'PREPARE' });
      },
      forgetVotes({ context }) {
        context.votes = [];
      },
      commit({ context, send, output }) {
        context.outcome = 'commit';
        send(context.participants, { type: 'COMMIT' });
        output({ type: 'decided', outcome: 'commit' });
      },
      abort({ context, send, output }) {
        context.outcome = 'abort';
        send(context.participants, { type: 'ABORT' });
        output({ type: 'decided', outcome: 'abort' });
      },
    },
  })
  .upon('YES', {
    actions: {
      noteVote({ context, event }) {
        context.votes = including(context.votes, event.from);
      },
    },
  })
  .upon('INQUIRE', {
    actions: {
      repeatOutcome: ({ context, event, send }) =>
        send(event.from, { type: context.outcome === 'commit' ? 'COMMIT' : 'ABORT' }),
    },
  });

const repeat = { description: 'Repeats the outcome', actions: 'repeatOutcome' } as const;

export const coordinator = rules.createMachine({
  id: 'coordinator',
  context: ({ roles, maxDelay = 100, stored }) => ({
    participants: roles.participant,
    maxDelay,
    begun: false,
    votes: [],
    outcome: null,
    ...stored,
  }),
  initial: 'idle',
  states: {
    idle: {
      description: 'Has asked for nothing',
      on: {
        begin: { description: 'Asks every participant to prepare', target: 'collecting' },
        ready: [
          {
            description: 'Finds a commit in its storage, and announces it again',
            guard: 'hasCommitted',
            target: 'committed',
          },
          {
            description: 'Finds no commit in its storage, so aborts',
            guard: 'hasBegun',
            target: 'aborted',
          },
        ],
      },
    },
    collecting: {
      tags: 'waiting',
      description: 'Waits for every vote',
      entry: 'askForVotes',
      exit: 'forgetVotes',
      on: {
        YES: { description: 'Counts the vote', actions: 'noteVote' },
        NO: { description: 'Aborts, since one no is enough', target: 'aborted' },
      },
      always: {
        description: 'Has every vote, so commits',
        guard: 'allVotedYes',
        target: 'committed',
      },
      after: { voteTimeout: { description: 'Lacks a vote, so aborts', target: 'aborted' } },
    },
    committed: {
      tags: 'committed',
      description: 'Has committed',
      entry: 'commit',
      on: { INQUIRE: repeat },
    },
    aborted: {
      tags: 'aborted',
      description: 'Has aborted',
      entry: 'abort',
      on: { INQUIRE: repeat },
    },
  },
});
