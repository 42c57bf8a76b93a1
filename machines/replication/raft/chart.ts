import { and } from '../../../packages/core/authoring/guards.js';
import { raftContext, rules } from './rules.js';

const stand = { description: 'Stands for election in a new term', target: 'candidate' } as const;

const tellTerm = {
  description: 'Is in a later term, and says so',
  guard: 'isEarlierTerm',
  actions: 'tellTerm',
} as const;

const vote = {
  description: 'Votes for it',
  guard: and(['hasVoteToGive', 'isUpToDate']),
  actions: ['adoptTerm', 'vote'],
  target: '#follower',
  reenter: true,
} as const;

const stepDown = {
  description: 'Sees a later term, so steps down',
  guard: 'isLaterTerm',
  actions: 'adoptTerm',
  target: '#follower',
} as const;

export const commit = {
  description: 'Finds an entry of its term on a majority, so commits',
  guard: and(['majorityHasMore', 'isOfThisTerm']),
  actions: 'commit',
} as const;

export const chart = rules.chart({
  id: 'raft',
  context: raftContext,
  initial: 'follower',
  on: {
    submit: { description: 'Keeps the command for a leader', actions: ['keep', 'forwardLatest'] },
    REQUEST_VOTE: [tellTerm, vote, stepDown],
    APPEND: [
      tellTerm,
      {
        description: 'Follows the leader, and accepts',
        guard: 'matchesLog',
        actions: ['adoptTerm', 'follow', 'storeEntries', 'forwardMissing'],
        target: '#follower',
      },
      {
        description: 'Follows the leader, but its log does not match',
        actions: ['adoptTerm', 'follow', 'reportMismatch'],
        target: '#follower',
      },
    ],
    OUTDATED: stepDown,
  },
  states: {
    follower: {
      id: 'follower',
      description: 'Takes entries from the leader, and votes once in each term',
      on: {
        elect: stand,
        // A candidate that cannot win must not delay this server's own timeout.
        REQUEST_VOTE: [
          vote,
          {
            description: 'Has a newer log, so refuses its vote',
            guard: 'isLaterTerm',
            actions: 'adoptTerm',
          },
        ],
      },
      after: { election: stand },
    },
    candidate: {
      tags: 'electing',
      description: 'Waits for the votes of a majority',
      entry: 'stand',
      exit: 'forgetVotes',
      on: {
        elect: { ...stand, reenter: true },
        VOTE: { description: 'Counts the vote', guard: 'isForThisTerm', actions: 'noteBacker' },
      },
      always: { description: 'Has a majority, so leads', guard: 'hasMajority', target: 'leader' },
      after: { election: { ...stand, reenter: true } },
    },
    leader: {
      tags: 'leader',
      description: 'Appends commands, and copies its log to the followers',
      entry: 'takeOffice',
      exit: 'leaveOffice',
      initial: 'replicating',
      on: {
        submit: {
          description: 'Appends the command',
          actions: ['keep', 'appendPending', 'replicate'],
        },
        FORWARD: { description: 'Appends what is new to it', actions: 'appendForwarded' },
        APPENDED: {
          description: 'Notes how much the follower holds',
          guard: 'isForThisTerm',
          actions: 'noteMatch',
        },
        MISMATCH: {
          description: 'Sends earlier entries',
          guard: 'isForThisTerm',
          actions: 'backUp',
        },
      },
      always: commit,
      states: {
        replicating: {
          description: 'Sends every follower an APPEND at each heartbeat',
          entry: 'replicate',
          after: {
            heartbeat: { description: 'Sends a heartbeat', target: 'replicating', reenter: true },
          },
        },
      },
    },
  },
});
