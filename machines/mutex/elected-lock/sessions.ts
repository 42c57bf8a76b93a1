/**
 * Sessions: one lease per process, which covers all its requests and grants.
 *
 * The election's lease, with the roles turned round. A process relies on its session for one lease
 * from an answer that came within a round trip. The coordinator honours it for a whole promise from
 * the question, which is longer. So a process always gives up first. The election's heartbeats set
 * the pace on both sides.
 */
import { protocol, type Id, type ProcessInput } from '../../../packages/core/index.js';
import { floorOf } from '../../election/majority/leases.js';
import {
  electionRules,
  type ElectionContext,
  type ElectionMessage,
} from '../../election/majority/rules.js';

export type SessionMessage =
  | { type: 'RENEW'; term: number; session: number; renewal: number }
  | { type: 'RENEWED'; session: number; renewal: number };

export const sessionMessages: SessionMessage[] = [
  { type: 'RENEW', term: 0, session: 0, renewal: 0 },
  { type: 'RENEWED', session: 0, renewal: 0 },
];

export interface SessionContext {
  /** The number of the process's latest session, and the term for which it asked for it. */
  session: number;
  sessionTerm: number;
  /** The round of heartbeats in which it last asked. */
  renewal: number;
  /** The session's number while it is open, or else 0. */
  openSession: number;

  /** At the coordinator: each process's session, and the round in which it was last renewed. */
  sessions: Record<Id, number>;
  renewedIn: Record<Id, number>;
  /** No grant of an earlier coordinator can still be held. */
  granting: boolean;
  lastToken: number;
}

export const sessionContext = (input: ProcessInput): SessionContext => ({
  session: floorOf(input.stored?.session, input.startedAt),
  sessionTerm: 0,
  renewal: 0,
  openSession: 0,
  sessions: {},
  renewedIn: {},
  granting: false,
  lastToken: 0,
});

type Context = ElectionContext & SessionContext & { members: readonly Id[] };

/** Rounds are at least a beat apart, so counting them can only err on the side of waiting. */
const silentOnes = ({ members, round, renewedIn, timing }: Context): Id[] =>
  members.filter((id) => (round - (renewedIn[id] ?? round) - 1) * timing.beat >= timing.promise);

export const sessionRules = protocol<{
  messages: ElectionMessage | SessionMessage;
  context: ElectionContext & SessionContext;
}>()
  .include(electionRules)
  .define({
    guards: {
      knowsCoordinator: ({ context }) => context.leader !== null,
      termIsOver: ({ context }) => context.leader === null || context.term !== context.sessionTerm,
      isNewRound: ({ context }) =>
        context.term === context.sessionTerm && context.round > context.renewal,
      someoneIsSilent: ({ context }) => silentOnes(context).length > 0,
      isCoordinator: ({ context }) => context.leader === context.id,
      isNotCoordinator: ({ context }) => context.leader !== context.id,
      allHaveSessions: ({ context }) => context.members.every((id) => id in context.sessions),
    },
    actions: {
      numberSession({ context }) {
        context.session++;
        context.sessionTerm = context.term;
      },
      renew({ context, send }) {
        const { term, session, round: renewal } = context;
        context.renewal = renewal;
        send(context.leader!, { type: 'RENEW', term, session, renewal });
      },
      openSession({ context }) {
        context.openSession = context.session;
      },
      closeSession({ context }) {
        context.sessionTerm = context.renewal = context.openSession = 0;
      },
      startGranting({ context }) {
        context.granting = true;
        context.lastToken = context.term;
      },
      dropSilentSessions({ context }) {
        for (const id of silentOnes(context)) {
          delete context.sessions[id];
          delete context.renewedIn[id];
        }
      },
      dropAllSessions({ context }) {
        context.sessions = {};
        context.renewedIn = {};
        context.granting = false;
        context.lastToken = 0;
      },
    },
  })
  .upon('RENEW', {
    guards: {
      isLatestSession: ({ context, event }) =>
        event.term === context.term && event.session >= (context.sessions[event.from] ?? 0),
    },
    actions: {
      confirm({ context, event: { from, session, renewal }, send }) {
        context.sessions[from] = session;
        context.renewedIn[from] = context.round;
        send(from, { type: 'RENEWED', session, renewal });
      },
    },
  })
  .upon('RENEWED', {
    guards: {
      isForThisRenewal: ({ context, event }) =>
        event.session === context.session && event.renewal === context.renewal,
    },
  })
  .upon('suspect', {
    guards: { isOurCoordinator: ({ context, event }) => event.id === context.leader },
  });

const awaitingAnswer = (otherwise: string): ReturnType<typeof sessionRules.state> => ({
  description: "Waits for the coordinator's answer",
  entry: 'renew',
  on: {
    RENEWED: {
      description: 'Starts a new lease',
      guard: 'isForThisRenewal',
      actions: 'openSession',
      target: '#open',
      reenter: true,
    },
  },
  after: { roundTrip: { description: 'Got no answer in time', target: otherwise } },
});

export const session = sessionRules.state({
  description: "The process's lease from the coordinator",
  initial: 'closed',
  states: {
    closed: {
      id: 'closed',
      description: 'May hold nothing',
      entry: 'closeSession',
      always: {
        description: 'Asks for a new session',
        guard: 'knowsCoordinator',
        actions: 'numberSession',
        target: 'attached',
      },
    },
    attached: {
      description: 'Deals with one coordinator in one term',
      initial: 'opening',
      always: { description: 'Has lost its coordinator', guard: 'termIsOver', target: 'closed' },
      on: {
        suspect: {
          description: 'May have lost messages',
          guard: 'isOurCoordinator',
          target: 'closed',
        },
      },
      states: {
        opening: awaitingAnswer('unanswered'),
        unanswered: {
          description: 'Waits for the next heartbeat',
          always: { description: 'Asks afresh', guard: 'isNewRound', target: 'opening' },
        },
        open: {
          id: 'open',
          description: 'May ask and hold, for one lease from the last answer',
          initial: 'waiting',
          after: { lease: { description: 'Has let its lease run out', target: '#closed' } },
          states: {
            waiting: {
              description: 'Waits for the next heartbeat',
              always: { description: 'Is due to renew', guard: 'isNewRound', target: 'extending' },
            },
            extending: awaitingAnswer('waiting'),
          },
        },
      },
    },
  },
});

export const registry = sessionRules.state({
  description: "The coordinator's record of sessions",
  initial: 'dormant',
  states: {
    dormant: {
      description: 'Is not the coordinator',
      always: { description: 'Has been elected', guard: 'isCoordinator', target: 'serving' },
    },
    serving: {
      description: 'Confirms sessions',
      initial: 'waitingOut',
      always: {
        description: 'Has stepped down',
        guard: 'isNotCoordinator',
        actions: 'dropAllSessions',
        target: 'dormant',
      },
      on: {
        RENEW: {
          description: 'Confirms the session',
          guard: 'isLatestSession',
          actions: 'confirm',
        },
      },
      states: {
        waitingOut: {
          description: "Grants nothing while an earlier coordinator's grant may be held",
          always: {
            description: 'Knows that everyone has given up its old session',
            guard: 'allHaveSessions',
            actions: 'startGranting',
            target: 'granting',
          },
          after: {
            promise: { description: 'Has outwaited every old session', target: 'waitedOut' },
          },
        },
        // No timer leads to a grant: after a pause it might fire just before the lease's own.
        waitedOut: {
          description: 'Waits for a sign that it is still the coordinator',
          on: { ACK: { description: 'Is followed', actions: 'startGranting', target: 'granting' } },
        },
        granting: {
          description: 'Lets the arbiter grant',
          on: {
            ACK: {
              description: 'Ends sessions that were silent for a whole promise',
              guard: 'someoneIsSilent',
              actions: 'dropSilentSessions',
            },
          },
        },
      },
    },
  },
});
