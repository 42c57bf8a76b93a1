/** What all forms of Maekawa's algorithm share: collecting a quorum's votes and giving them back. */
import {
  undraft,
  protocol,
  without,
  type Id,
  type ProcessInput,
} from '../../../packages/core/index.js';
import { quorums, type QuorumChoice } from '../quorums/quorums.js';

export type VoteMessage = { type: 'GRANT' } | { type: 'RELEASE' };

export interface Votes {
  /** The arbiters whose votes this process needs. Its own is usually one of them. */
  quorum: Id[];
  /** The votes that the open request lacks. */
  awaited: Id[];
}

export interface Options {
  quorums?: QuorumChoice;
}

// A run hands the same sets to every process, and they need checking only once.
const resolved = new WeakSet<object>();

function resolve(choice: unknown, members: readonly Id[]): Id[][] {
  if (resolved.has(choice as object)) return choice as Id[][];
  const sets = quorums(members, choice as QuorumChoice | undefined);
  resolved.add(sets);
  return sets;
}

export const noVotes = (input: ProcessInput & Options): Votes => ({
  quorum: resolve(input.quorums, input.members)[input.members.indexOf(input.id)],
  awaited: [],
});

export const voting = protocol<{ messages: VoteMessage; context: Votes }>()
  .define({
    guards: {
      hasEveryVote: ({ context }) => context.awaited.length === 0,
    },
    actions: {
      awaitVotes({ context }) {
        context.awaited = undraft(context.quorum);
      },
      returnVotes: ({ context, send }) => send(context.quorum, { type: 'RELEASE' }),
    },
  })
  .upon('GRANT', {
    actions: {
      noteVote({ context, event }) {
        context.awaited = without(context.awaited, event.from);
      },
    },
  });

export const enter = {
  description: 'Has every vote, so enters',
  guard: 'hasEveryVote',
  target: 'held',
} as const;

export const held = voting.state({
  tags: 'held',
  description: 'Is in the critical section',
  on: {
    release: {
      description: 'Leaves and gives the votes back',
      actions: 'returnVotes',
      target: 'idle',
    },
  },
});

export const facts = {
  family: 'mutex',
  traits: ['permission', 'static'],
  assumptions: ['reliable channels', 'FIFO', 'no crashes'],
  delays: { entry: '2', synchronization: '2' },
  options: {
    quorums: {
      description: 'smallest (the default), grid, majority, or a list with the set of each process',
      resolve,
    },
  },
  waitsFor: ({ context }: { context: Votes }) => ({ message: 'GRANT', from: context.awaited }),
} as const;
