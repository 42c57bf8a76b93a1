// An election by majority in numbered terms. The planted bug stores the term but not the vote.
import { defineAlgorithm, including, peers, protocol, type Id, type World } from 'quorate';

interface Context {
  term: number;
  hasVoted: boolean;
  backers: Id[];
}

const machine = protocol<{
  messages: { type: 'ASK'; term: number } | { type: 'VOTE'; term: number };
  events: { type: 'stand' };
  context: Context;
}>()
  .define({
    guards: { hasMajority: ({ context }) => 2 * context.backers.length > context.members.length },
    actions: {
      stand({ context, send }) {
        Object.assign(context, { term: context.term + 1, hasVoted: true, backers: [context.id] });
        for (const peer of peers(context)) send(peer, { type: 'ASK', term: context.term });
      },
    },
  })
  .upon('ASK', {
    guards: {
      mayVote: ({ context, event }) =>
        event.term > context.term || (event.term === context.term && !context.hasVoted),
    },
    actions: {
      vote({ context, event: { from, term }, send }) {
        Object.assign(context, { term, hasVoted: true, backers: [] });
        send(from, { type: 'VOTE', term });
      },
    },
  })
  .upon('VOTE', {
    guards: { isCurrent: ({ context, event }) => event.term === context.term },
    actions: {
      count({ context, event }) {
        context.backers = including(context.backers, event.from);
      },
    },
  })
  .createMachine({
    id: 'votes',
    context: ({ stored }) => ({ term: 0, hasVoted: false, backers: [], ...stored }),
    initial: 'follower',
    on: {
      stand: { actions: 'stand', target: '.candidate' },
      ASK: { guard: 'mayVote', actions: 'vote', target: '.follower' },
    },
    states: {
      follower: {},
      candidate: {
        on: { VOTE: { guard: 'isCurrent', actions: 'count' } },
        always: { guard: 'hasMajority', target: 'leader' },
      },
      leader: { tags: 'leader' },
    },
  });

const onePerTerm = ({ processes }: World<Context>): boolean => {
  const terms = processes.flatMap(({ tags, context }) => (tags.has('leader') ? context.term : []));
  return new Set(terms).size === terms.length;
};

export default defineAlgorithm({
  name: 'votes',
  family: { name: 'terms', request: 'stand' },
  machine,
  durable: ['term'],
  properties: [{ name: 'one-per-term', always: onePerTerm }],
});
