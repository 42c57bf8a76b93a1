import { protocol, type Id } from '../../../packages/core/index.js';
import type { Decided, Outcome, Role, ToCoordinator, ToParticipant } from './messages.js';

export interface ParticipantContext {
  coordinator: Id;
  restarted: boolean;
  /** How it is going to vote, or null if it draws its vote. */
  intention: 'yes' | 'no' | null;
  /** Stored: it has voted yes, and so has given up the right to abort by itself. */
  prepared: boolean;
  outcome: Outcome | null;
}

/** A drawn vote is no for one of this many values. */
const VOTE_VALUES = 4;
export const voteOf = (drawn: number): 'yes' | 'no' => (drawn === 0 ? 'no' : 'yes');

const rules = protocol<{
  roles: Role;
  messages: ToParticipant;
  sends: ToCoordinator;
  events: never;
  outputs: Decided;
  options: { vote?: 'yes' | 'no' };
  context: ParticipantContext;
}>()
  .define({
    guards: {
      intendsYes: ({ context }) => context.intention === 'yes',
      intendsNo: ({ context }) => context.intention === 'no',
      hasCommitted: ({ context }) => context.outcome === 'commit',
      isInDoubt: ({ context }) => context.prepared && context.outcome === null,
      hasRestarted: ({ context }) => context.restarted,
    },
    actions: {
      drawVote: ({ draw }) => draw('its vote', VOTE_VALUES),
      voteYes({ context, send }) {
        context.prepared = true;
        send(context.coordinator, { type: 'YES' });
      },
      voteNo: ({ context, send }) => send(context.coordinator, { type: 'NO' }),
      inquire: ({ context, send }) => send(context.coordinator, { type: 'INQUIRE' }),
      commit({ context, output }) {
        context.outcome = 'commit';
        output({ type: 'decided', outcome: 'commit' });
      },
      abort({ context, output }) {
        context.outcome = 'abort';
        output({ type: 'decided', outcome: 'abort' });
      },
    },
  })
  .upon('drawn', { guards: { drewYes: ({ event }) => voteOf(event.value) === 'yes' } });

const yes = { description: 'Votes yes', actions: 'voteYes', target: 'prepared' } as const;
const no = { description: 'Votes no and aborts', actions: 'voteNo', target: 'aborted' } as const;
const abort = { description: 'Aborts', target: 'aborted' } as const;

export const participant = rules.createMachine({
  id: 'participant',
  context: ({ roles, restarted = false, vote, stored }) => ({
    coordinator: roles.coordinator[0],
    restarted,
    intention: vote ?? null,
    prepared: false,
    outcome: null,
    ...stored,
  }),
  initial: 'working',
  states: {
    working: {
      description: 'Has not voted, and so may still abort by itself',
      on: {
        PREPARE: [
          { ...yes, guard: 'intendsYes' },
          { ...no, guard: 'intendsNo' },
          { description: 'Checks whether it can commit', actions: 'drawVote' },
        ],
        drawn: [{ ...yes, guard: 'drewYes' }, no],
        ABORT: abort,
        ready: [
          {
            description: 'Finds a commit in its storage',
            guard: 'hasCommitted',
            target: 'committed',
          },
          {
            description: 'Finds only its yes in its storage, so asks for the outcome',
            guard: 'isInDoubt',
            actions: 'inquire',
            target: 'prepared',
          },
          { description: 'Has lost its work, so aborts', guard: 'hasRestarted', target: 'aborted' },
        ],
      },
    },
    prepared: {
      tags: 'waiting',
      description: 'Has voted yes, and can neither commit nor abort until it is told',
      on: { COMMIT: { description: 'Commits', target: 'committed' }, ABORT: abort },
    },
    committed: { tags: 'committed', description: 'Has committed', entry: 'commit' },
    aborted: {
      tags: 'aborted',
      description: 'Has aborted',
      entry: 'abort',
      on: { PREPARE: { description: 'Has already aborted, so votes no', actions: 'voteNo' } },
    },
  },
});
