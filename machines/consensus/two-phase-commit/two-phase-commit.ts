/**
 * Two-phase commit, as in Gray, "Notes on Data Base Operating Systems", 1978.
 *
 * The coordinator asks every participant to vote, and commits only if all vote yes. A participant
 * that has voted yes cannot decide by itself, because either outcome may already have been chosen.
 *
 * Assumes    storage that survives a restart; for progress, reliable channels and a coordinator
 *            that is up or comes back
 * Guarantees that no two processes decide differently, whatever fails
 * Costs      3p messages and three delays, for p participants
 */
import { defineAlgorithm, including } from '../../../packages/core/index.js';
import { coordinator } from './coordinator.js';
import type { Outcome } from './messages.js';
import { participant, voteOf } from './participant.js';

export const twoPhaseCommit = defineAlgorithm({
  name: 'two-phase-commit',
  family: { name: 'commit', request: 'begin', answers: { begin: 'decided' } },
  roles: {
    coordinator: { machine: coordinator, count: 1, max: 1 },
    participant: { machine: participant, count: 3 },
  },
  description: 'All participants commit or all abort, but a crashed coordinator blocks them.',
  traits: ['coordinator', 'blocking'],
  assumptions: ['reliable channels', 'the coordinator is up or comes back'],
  cost: '3 per participant',
  options: {
    vote: {
      description: 'How every participant votes. By default each draws, and one in four says no.',
      accepts: ['yes', 'no'],
    },
  },
  durable: ['begun', 'prepared', 'outcome'],
  monitors: {
    outcomes: {
      initial: [] as Outcome[],
      on: { decided: (seen, { outcome }) => including(seen, outcome as Outcome) },
    },
  },
  properties: [
    {
      name: 'atomicity',
      description: 'No process commits while another aborts, even one that has since crashed.',
      always: ({ monitors }) => monitors.outcomes.length <= 1,
    },
    {
      name: 'decisions-are-stored',
      description: 'A process that has committed or aborted has that outcome in its storage.',
      always: {
        atMost: 0,
        of: ({ tags, context: { outcome } }) =>
          (tags.has('committed') && outcome !== 'commit') ||
          (tags.has('aborted') && outcome !== 'abort'),
      },
    },
    {
      name: 'termination',
      description: 'Every live process that has asked for votes or voted yes learns the outcome.',
      eventually: { atMost: 0, of: ({ tags }) => tags.has('waiting') },
    },
    {
      name: 'someone-commits',
      description: 'Some participant commits.',
      sometimes: {
        atLeast: 1,
        of: ({ role, tags }) => role === 'participant' && tags.has('committed'),
      },
    },
  ],
  waitsFor({ context, tags }) {
    if (!tags.has('waiting')) return undefined;
    if ('coordinator' in context) return { message: 'the outcome', from: [context.coordinator] };
    const silent = context.participants.filter((id) => !context.votes.includes(id));
    return { message: 'a vote', from: silent };
  },
  display: {
    tags: { waiting: 'waiting', committed: 'holding' },
    legend: { waiting: 'undecided', holding: 'committed' },
    drawn: (_name, value) => voteOf(value),
    process: ({ context, tags }) => ({
      notes: [
        'votes' in context &&
          tags.has('waiting') &&
          `${context.votes.length} of ${context.participants.length} votes`,
      ],
    }),
  },
});
