/** What all forms of Maekawa's algorithm share: collecting a quorum's votes and giving them back. */
import {
  undraft,
  processName,
  protocol,
  without,
  type Display,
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

/** Who has an arbiter's vote, and who waits for it. The forms keep these in different shapes. */
type ArbiterView<Context> = (context: Context) => { vote: Id | null; queue: readonly Id[] };

export const votingDisplay = <Context extends Votes>(
  arbiterOf: ArbiterView<Context>,
): Display<Context> => ({
  legend: { badge: 'who has its vote' },
  process({ context, tags }) {
    const { quorum, awaited } = context;
    const { vote, queue } = arbiterOf(context);
    const holder = vote !== null && processName(vote);
    const count = `${quorum.length - awaited.length} of ${quorum.length} votes`;
    return {
      state: ['held', 'wanting'].find((tag) => tags.has(tag)) ?? 'idle',
      notes: [holder && `vote → ${holder}`, tags.has('wanting') && count],
      badge: holder,
      vote,
      quorum,
      queue,
    };
  },
  // A requester asks the arbiter, but it is the holder of the vote that must act first.
  waits: ({ id, context }, { processes }) =>
    context.awaited.map((arbiter) => {
      const voter = processes.find((process) => process.id === arbiter);
      const holder = voter && arbiterOf(voter.context).vote;
      const text = arbiter === id ? 'its own vote' : `${processName(arbiter)}'s vote`;
      if (!holder || holder === id) return { on: arbiter, text };
      const holding = holder === arbiter ? 'has given to itself' : 'holds';
      return { on: holder, text: `${text}, which ${processName(holder)} ${holding}` };
    }),
});
